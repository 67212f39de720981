"""Watching a task that runs on a Dask worker."""

import time
from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from gnr_core.tasks import Generation, SearchId, Stopped, Watcher

# A search, the generation's place in it, and the generation.
Report: TypeAlias = tuple[SearchId, int, Generation]


class ReportSender(Watcher):
    """Sends reports and polls for a stop every few `seconds`. The outcome carries all `reports`.

    Parameters
    ----------
    contact
        Hands over the new reports, and tells whether to go on.
    """

    def __init__(self, contact: Callable[[list[Report]], bool], seconds: float) -> None:
        self.reports: list[Report] = []
        self._sent = 0
        self._contact, self._seconds, self._going = contact, seconds, True
        self._counts = Counter[SearchId]()
        self._next_contact = time.monotonic() + seconds

    def check(self) -> None:
        if self._going and time.monotonic() > self._next_contact:
            self._going = self._contact(self.reports[self._sent :])
            self._sent, self._next_contact = len(self.reports), time.monotonic() + self._seconds
        if not self._going:
            raise Stopped

    def report(self, search: SearchId, generation: Generation) -> None:
        self.reports.append((search, self._counts[search], generation))
        self._counts[search] += 1


class ReportReceiver:
    """Drops duplicates, which come with the outcome and from tasks that are retried."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._received = Counter[SearchId]()

    def receive(self, reports: list[Report]) -> None:
        for search, index, generation in reports:
            if index == self._received[search]:
                self._received[search] += 1
                self._watcher.report(search, generation)
