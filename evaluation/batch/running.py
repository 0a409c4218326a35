"""`irisgate batch`: a tree of videos and images in, the same tree of results out."""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path

from ...configs.settings import Settings
from ...errors import InputError
from ...pipeline.result import Reason
from ...pipeline.stream.processes import usable_cores
from ..pool import Crash, as_finished
from ..stills import failed_result
from .archive import Entry, deal, list_archive
from .cluster import as_finished_on
from .ledger import Ledger
from .recipe import make_recipe
from .task import Draft, Job, Tally, run_task, write_draft


class Batch:
    def __init__(self, root: Path, out: Path, settings: Settings, overwrite: bool) -> None:
        source = settings.source
        if source.realtime or source.timestamps or source.loop > 1:
            raise InputError("the settings source.realtime, source.loop and source.timestamps are not for a batch")
        entries = list_archive(root)
        recipe = make_recipe(settings)
        self._ledger = Ledger(out, recipe, overwrite)
        self._job = Job(root.resolve(), self._ledger.drafts, settings, recipe)
        self.finished: dict[Entry, Tally] = {
            entry: tally for entry in entries if (tally := self._ledger.finished(entry))
        }
        self.waiting = [entry for entry in entries if entry not in self.finished]
        self.crashed: list[Entry] = []

    def run(self, scheduler: str | None = None) -> Generator[Entry]:
        """Each waiting file, as it is finished."""
        tasks = deal(self.waiting)
        while tasks:
            apart = []
            for index, outcome in self._outcomes(tasks, scheduler):
                if not isinstance(outcome, Crash):
                    drafts = outcome
                elif len(tasks[index]) > 1:  # find the one file that is to blame
                    apart += [[entry] for entry in tasks[index]]
                    continue
                else:
                    (entry,) = tasks[index]
                    self.crashed.append(entry)
                    result = failed_result(entry.name, Reason.WORKER_CRASHED, outcome.cause)
                    drafts = [write_draft(self._job, entry, [result])]
                for draft in drafts:
                    self._ledger.finish(draft, retry=isinstance(outcome, Crash))
                    self.finished[draft.entry] = draft.tally
                    yield draft.entry
            tasks = apart

    def close(self) -> None:
        self._ledger.close()

    def _outcomes(
        self, tasks: Sequence[list[Entry]], scheduler: str | None
    ) -> Iterator[tuple[int, list[Draft] | Crash]]:
        job = partial(run_task, self._job)
        if scheduler:
            return as_finished_on(scheduler, job, tasks)
        return as_finished(job, tasks, self._job.settings.stream.workers or usable_cores(), queued=1)
