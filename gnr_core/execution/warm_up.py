"""Compile the kernels that some settings need, apart from any timed or stoppable work."""

import threading
from concurrent.futures import Future, wait

import msgspec
import numpy as np

from gnr_core.config.catalogue import METHODS
from gnr_core.config.settings import Settings
from gnr_core.outcomes import Classes
from gnr_core.outcomes.training import Training
from gnr_core.search.discovery import discover
from gnr_core.tasks import Watcher

_lock = threading.Lock()
_started: dict[tuple[str, ...], Future[None]] = {}


def start_warm_up(settings: Settings) -> Future[None]:
    """Run a toy discovery in the background, once for each combination of methods."""
    methods = tuple(getattr(settings, name) for name in (*METHODS, "encoding"))
    with _lock:
        earlier = _started.get(methods)
        if not earlier or (earlier.done() and earlier.exception()):
            future = _started[methods] = Future()
            # A daemon, since a compilation cannot be interrupted and must not delay an exit.
            threading.Thread(target=_toy_discovery, args=(settings, future), daemon=True).start()
        return _started[methods]


def warm_up(settings: Settings, watcher: Watcher) -> None:
    """Wait until the kernels are ready, or the watcher stops."""
    future = start_warm_up(settings)
    while not wait([future], timeout=0.1).done:
        watcher.check()
    future.result()


def _toy_discovery(settings: Settings, future: Future[None]) -> None:
    try:
        # Twin samples of opposite classes cannot be separated, so the search does not end at once.
        values = np.repeat(np.random.default_rng(0).normal(size=(6, 8)), 2, axis=0)
        rows = np.arange(len(values))
        training = Training(
            values, rows, Classes(rows % 2, ("a", "b")), tuple("abcdefgh"), "", rows
        )
        toy = msgspec.structs.replace(
            settings,
            sizes=(2,) if settings.sizes else (),
            moves=2,
            reference_genes=0,
            origin=None,
            require=(),
            exclude=(),
            restrict=(),
            max_evaluations=None,
            runs=1,
            n_filtered=8,
            population=10,
            generations=2,
            transform="none",
        )
        discover(training, toy, [0])
        future.set_result(None)
    except Exception as error:
        future.set_exception(error)
