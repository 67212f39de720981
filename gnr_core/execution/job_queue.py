"""A queue for jobs that share a machine."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gnr_core.execution.progress import Progress


class JobQueue:
    """Lets `slots` jobs run at once, and the others in the order in which they came."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._jobs: list[Progress] = []
        self._changed = threading.Condition()

    @contextmanager
    def slot(self, progress: Progress) -> Iterator[None]:
        """Wait, telling `progress` the place in the queue. Raises `Stopped` if it is stopped."""
        try:
            with self._changed:
                self._jobs.append(progress)
                while (place := self._jobs.index(progress) - self._slots + 1) > 0:
                    progress.enter(f"Waiting for a free core: number {place} in the queue")
                    progress.check()
                    self._changed.wait(0.2)
            yield
        finally:
            with self._changed:
                self._jobs.remove(progress)
                self._changed.notify_all()
