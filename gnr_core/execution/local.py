"""This machine's cores. Kernels and matrix products release the GIL; threads share the matrix."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from gnr_core.execution.pool import Attempt, Pool, attempt
from gnr_core.tasks import Task


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Local(Pool):
    def _attempts(self, tasks: Sequence[Task[Any]]) -> Iterator[tuple[Task[Any], Attempt]]:
        with ThreadPoolExecutor(self.workers, thread_name_prefix="gnr-task") as threads:
            futures = {threads.submit(attempt, task, self.watcher): task for task in tasks}
            try:
                for future in as_completed(futures):
                    yield futures[future], future.result()
            except BaseException:
                self._progress.stop()  # Or every other task would be finished first.
                raise
