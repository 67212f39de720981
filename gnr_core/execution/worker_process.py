"""A process that runs one task at a time for its parent, over its standard input and output.

multiprocessing would run a user's script again in the child, and leave the child waiting for ever
after `kill -9`. This one ends with its pipe.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any, cast

from gnr_core.execution.pool import Attempt, attempt
from gnr_core.execution.progress import Progress
from gnr_core.execution.remote_progress import Listener, Relay, Report
from gnr_core.execution.worker import dedicate_process
from gnr_core.tasks import Task

_CONTACT_SECONDS = 0.1
# The garbage collector would add a quarter to the time of the imports.
_PROGRAM = (
    f"import gc; gc.disable(); from {__name__} import serve; gc.freeze(); gc.enable(); serve()"
)


class Assistant:
    def __init__(self, progress: Progress) -> None:
        self._progress, self._listener = progress, Listener(progress)
        path = os.pathsep.join(map(str, sys.path))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        )
        self._orders = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)
        # One pickler for all tasks remembers what it has sent, so the matrix goes only once.
        self._pickler = pickle.Pickler(self._orders, pickle.HIGHEST_PROTOCOL)

    def attempt(self, task: Task[Any]) -> Attempt | None:
        """None if the process has ended, as it does on any error in a task."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            self._send(task)
            while True:
                reports, done = pickle.load(self._replies)
                self._listener.hear(reports)
                if done:
                    return cast(Attempt, done)
                self._send(not self._progress.stopping)
        return None

    def _send(self, message: object) -> None:
        self._pickler.dump(message)
        self._orders.flush()

    def close(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent says when to stop.
    orders, replies = pickle.Unpickler(sys.stdin.buffer), sys.stdout.buffer
    sys.stdout = sys.stderr  # What a library prints must not get among the replies.

    def send(reports: list[Report], done: Attempt | None) -> None:
        pickle.dump((reports, done), replies)
        replies.flush()

    def contact(reports: list[Report]) -> bool:
        send(reports, None)
        return bool(orders.load())

    dedicate_process()
    while True:
        task, relay = orders.load(), Relay(contact, _CONTACT_SECONDS)
        done = attempt(task, relay)
        send(relay.reports, done)
