"""The same tasks on a Dask cluster. Workers need this package, in the same version."""

import io
import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import cache, partial
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from distributed import Client, Event, Future, KilledWorker, Queue

from gnr_core import __version__
from gnr_core.errors import InputError
from gnr_core.execution.pool import Attempt, Pool, attempt
from gnr_core.execution.progress import Progress
from gnr_core.execution.remote_progress import Report, ReportReceiver, ReportSender
from gnr_core.execution.worker import dedicate_process
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Stopped, Task

_CONNECT_SECONDS = 5
_CONTACT_SECONDS = 0.3  # Between a running task's progress reports.
_STOP_SECONDS = 1.0  # How long a stop waits for running tasks to hand in what they have.
_SHARED_LENGTH = 1000  # Matrices and names from this length are sent once, not with each task.
_BUNDLE_SECONDS = 0.5  # Short tasks travel together, as each trip costs milliseconds.
_TRIES = 3


def _contact(channel: str, reports: list[Report]) -> bool:
    # The event means "go on", so that a task also ends if its client has cleaned up.
    going = bool(Event(channel).is_set())
    if going and reports:
        # The scheduler counts every handle, and frees the queue only when all are closed.
        with closing(Queue(channel)) as queue:
            queue.put(pickle.dumps(reports))
    return going


@cache
def _prepare_worker(version: str) -> None:
    if version != __version__:
        raise InputError(
            f"A worker has gnr-panels {__version__}. Install {version} on all of them."
        )
    dedicate_process()


def _on_worker(
    packed: bytes, channel: str, version: str, *shared: Any
) -> tuple[list[Attempt], list[Report]]:
    _prepare_worker(version)
    watcher = ReportSender(partial(_contact, channel), _CONTACT_SECONDS)
    return [attempt(task, watcher) for task in _Unpacker(packed, shared).load()], watcher.reports


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, shared: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shared = shared

    def persistent_load(self, index: int) -> Any:
        return self._shared[index]


class _Packer(pickle.Pickler):
    """Pickles tasks without their large parts, which it collects in `shared`."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.shared: list[Any] = []

    def persistent_id(self, value: Any) -> int | None:
        is_matrix = (
            isinstance(value, np.ndarray) and value.ndim == 2 and value.size >= _SHARED_LENGTH
        )
        if is_matrix or (type(value) is tuple and len(value) >= _SHARED_LENGTH):
            self.shared.append(value)
            return len(self.shared) - 1
        return None


class Cluster(Pool):
    def __init__(self, address: str, progress: Progress, journal: Journal | None) -> None:
        super().__init__(progress, 1, journal)
        self._address, self._channel = address, f"gnr-{uuid.uuid4().hex}"
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise self._unreachable() from error
        self._going = Event(self._channel, self._client)
        self._reports = Queue(self._channel, self._client)
        self._going.set()
        self._receiver = ReportReceiver(progress)
        self._next_poll = 0.0
        self._sent: dict[int, tuple[Any, Future[Any]]] = {}

    def close(self) -> None:
        if self._client.status == "running":
            self._going.clear()
            self._reports.close()
        self._client.close()

    def wait_for_workers(self) -> None:
        """A job queue may take a while to start them."""
        while not (threads := sum(self._client.nthreads().values())):
            self._progress.check()
            time.sleep(0.2)
        self.workers = threads

    def _unreachable(self) -> InputError:
        return InputError(
            f"No Dask scheduler answers at {self._address}. Check the address and "
            "that it is running. Finished tasks are kept, so the run can be resumed.",
            "scheduler",
        )

    def _submit(self, tasks: list[Task[Any]]) -> Future[Any]:
        packed = io.BytesIO()
        packer = _Packer(packed)
        packer.dump(tasks)
        for value in packer.shared:
            if id(value) not in self._sent or self._sent[id(value)][1].status != "finished":
                self.wait_for_workers()
                self._sent[id(value)] = value, self._client.scatter([value], hash=False)[0]
        shared = [self._sent[id(value)][1] for value in packer.shared]
        arguments = (packed.getvalue(), self._channel, __version__, *shared)
        return self._client.submit(_on_worker, *arguments, pure=False)

    def _attempts(self, tasks: Sequence[Task[Any]]) -> Iterator[tuple[Task[Any], Attempt]]:
        try:
            with suppress(Stopped):
                yield from self._drive(deque(tasks))
        except OSError as error:
            if self._client.status == "running":
                raise
            raise self._unreachable() from error

    def _poll(self) -> None:
        if time.monotonic() > self._next_poll:
            for batch in self._reports.get(batch=True):
                self._receiver.receive(pickle.loads(batch))
            self.workers = max(1, sum(self._client.nthreads().values()))  # More may have come.
            self._next_poll = time.monotonic() + _CONTACT_SECONDS

    def _drive(self, waiting: deque[Task[Any]]) -> Iterator[tuple[Task[Any], Attempt]]:
        running: dict[Future[Any], list[Task[Any]]] = {}
        ended, tries, deadline = SimpleQueue[Future[Any]](), Counter[str](), np.inf
        bundle = 1
        while (waiting or running) and time.monotonic() < deadline:
            if self._client.status != "running":
                raise self._unreachable()
            if self._progress.stopping and deadline == np.inf:
                waiting.clear()
                self._going.clear()
                deadline = time.monotonic() + _STOP_SECONDS
            # Enough to leave no worker idle, and few to call off on a stop.
            while waiting and len(running) < (slots := 2 * self.workers):
                tasks = [waiting.popleft() for _ in range(min(bundle, len(waiting) // slots) or 1)]
                future = self._submit(tasks)
                running[future] = tasks
                future.add_done_callback(ended.put)
            self._poll()
            try:
                future = ended.get(timeout=_CONTACT_SECONDS / 2)
            except Empty:
                continue
            tasks = running.pop(future)
            tries.update(task.key for task in tasks)
            try:
                attempts, reports = future.result()
            except (CancelledError, KilledWorker) as error:  # Its data died with a worker.
                if tries[tasks[0].key] >= _TRIES:
                    raise InputError(
                        f"Workers of {self._address} keep dying. See their logs; they may "
                        "need more memory. Finished tasks are kept, so the run can be resumed."
                    ) from error
                waiting.extend([] if self._progress.stopping else tasks)
            else:
                bundle = int(_BUNDLE_SECONDS / (attempts[-1].seconds + 1e-3))
                self._receiver.receive(reports)
                yield from zip(tasks, attempts, strict=True)
