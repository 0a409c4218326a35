"""The pool's `as_finished`, on a Dask cluster."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import partial

import cv2

from ...errors import InputError, IrisgateError
from ..pool import Crash, Item, Outcome, attempt

CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()  # processes are the parallelism, also in a Dask worker that has threads


def as_finished_on(
    scheduler: str, job: Callable[[Item], Outcome], items: Sequence[Item]
) -> Iterator[tuple[int, Outcome | Crash]]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm.addressing import get_address_host_port
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install irisgate with its dask extra") from error
    logging.getLogger("distributed.client").disabled = True  # it logs tracebacks of what is raised below
    try:
        get_address_host_port(scheduler, strict=False)
    except (ValueError, NotImplementedError) as error:
        raise InputError(f"{scheduler} is not a scheduler's address, such as tcp://127.0.0.1:8786") from error
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError) as error:
        raise IrisgateError(f"cannot reach the Dask scheduler: {error}") from error
    with client:
        futures = client.map(partial(_attempt_on_one_thread, job), items, pure=False)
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


def _attempt_on_one_thread(job: Callable[[Item], Outcome], item: Item) -> object:
    """As in a local worker. Threaded BLAS sums in another order, which now and then flips a template's bit."""
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return attempt(job, item)
