"""This machine's cores.

The kernels release the GIL, and threads share the matrix. But they wait for each other in the
Python between the kernels. Where that waiting would cost more than starting a process, and the
matrix is small enough to copy, all threads but one hand their tasks to processes.
"""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from gnr_core.config.settings import Settings
from gnr_core.execution.pool import Attempt, Pool, attempt
from gnr_core.execution.progress import Progress
from gnr_core.execution.warm_up import warm_up
from gnr_core.execution.worker_process import Assistant
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Quiet, Task

MOST_COPIED_VALUES = 12_500_000  # 100 MB. A process holds the matrix, and its transform too.
START_SECONDS = 1.5  # The waiting that a process must save, to be worth its start.


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_spare_cores = threading.Semaphore(max(1, available_cores() - 1))  # For all jobs together.


class Local(Pool):
    def __init__(
        self,
        progress: Progress,
        workers: int,
        journal: Journal | None,
        methods: Sequence[Settings],
        n_values: int,
    ) -> None:
        super().__init__(progress, workers, journal)
        self._methods = methods
        self._most = workers - 1 if n_values <= MOST_COPIED_VALUES else 0
        self._started: list[tuple[Assistant, threading.Thread]] = []
        self._idle = SimpleQueue[Assistant]()
        self._spent = self._worked = 1e-3  # Wall and CPU seconds of the tasks in this process.

    def close(self) -> None:
        for assistant, warming in self._started:
            assistant.process.kill()
            warming.join()
            assistant.close()
            _spare_cores.release()

    def _attempts(self, tasks: Sequence[Task[Any]]) -> Iterator[tuple[Task[Any], Attempt]]:
        with ThreadPoolExecutor(self.workers, thread_name_prefix="gnr-task") as threads:
            futures = {threads.submit(self._attempt, task): task for task in tasks}
            try:
                for future in as_completed(futures):
                    yield futures[future], future.result()
                    self._recruit()
            except BaseException:
                self._progress.stop()  # Or every other task would be finished first.
                raise

    def _attempt(self, task: Task[Any]) -> Attempt:
        try:
            assistant = self._idle.get_nowait()
        except Empty:
            began = time.thread_time()
            here = attempt(task, self.watcher)
            self._worked += time.thread_time() - began
            self._spent += here.seconds
            return here
        if done := assistant.attempt(task):
            self._idle.put(assistant)
            return done
        return attempt(task, Quiet(self.watcher))  # If the task was at fault, this raises.

    def _recruit(self) -> None:
        waiting_threads = self.workers * (1 - self._worked / self._spent)
        loss = waiting_threads * (self._progress.seconds_left() or 0)
        wanted = min(self._most, loss // START_SECONDS)
        while len(self._started) < wanted and _spare_cores.acquire(blocking=False):
            try:
                assistant = Assistant(self._progress)
            except OSError:  # The machine is at a limit, and the threads can go on alone.
                _spare_cores.release()
                self._most = 0
                return
            warming = threading.Thread(target=self._warm, args=(assistant,), daemon=True)
            warming.start()
            self._started.append((assistant, warming))

    def _warm(self, assistant: Assistant) -> None:
        if all(assistant.attempt(Task("", partial(warm_up, each))) for each in self._methods):
            self._idle.put(assistant)
