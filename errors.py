"""Faults. Each reaches the user as one line; "no iris here" is a result with a reason, not a fault."""


class IrisgateError(Exception):
    """The job failed or was refused."""

    exit_status = 1


class InputError(IrisgateError):
    """The command, a setting or an input file is wrong."""

    exit_status = 2


class ReaderGone(IrisgateError):
    """The program that read an output's pipe has ended, as `head` does. The command ends without a word."""

    exit_status = 141  # what a shell shows for a tool that SIGPIPE ended
