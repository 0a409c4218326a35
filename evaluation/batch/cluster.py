"""The pool's `as_finished`, on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial

from ...errors import InputError, IrisgateError
from ..pool import Crash, Item, Outcome, attempt

CONNECT_SECONDS = 10


def as_finished_on(
    scheduler: str, job: Callable[[Item], Outcome], items: Sequence[Item]
) -> Iterator[tuple[int, Outcome | Crash]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install irisgate with its dask extra") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{scheduler} is not a scheduler's address, such as tcp://127.0.0.1:8786") from error
    except (OSError, TypeError) as error:
        raise IrisgateError(f"cannot reach the Dask scheduler: {error}") from error
    with client:
        futures = client.map(partial(attempt, job), items, pure=False)
        indexes = {future: index for index, future in enumerate(futures)}
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = Crash("every worker that tried it died")
            except (CancelledError, OSError) as error:
                raise IrisgateError(f"lost the scheduler at {scheduler}; run the same command to resume") from error
            if isinstance(outcome, Exception):
                raise outcome
            yield indexes[future], outcome
            future.release()
