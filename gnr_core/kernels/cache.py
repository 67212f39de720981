"""A disk cache of compiled kernels that is never stale and that mends itself.

numba checks its cache against the kernel's own file alone, although functions and constants from
other files are compiled into it, and it trusts whatever bytes it finds there.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps


class KernelCache(FunctionCache):
    """Raises `RuntimeError` if there is no folder to write to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Taken on import, since an update may change the files under a running server.
        stamp = hashlib.sha256(b"".join(_inputs(sys.modules[function.__module__], set())))
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp.digest())


def _inputs(module: ModuleType, seen: set[str]) -> Iterator[bytes]:
    """The source and constants of a module, and of the modules of its package that it draws on."""
    seen.add(module.__name__)
    package = module.__name__.partition(".")[0]
    yield Path(inspect.getfile(module)).read_bytes()
    for value in list(vars(module).values()):
        yield from _constants(value)
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if isinstance(home, str) and home.partition(".")[0] == package and home not in seen:
            yield from _inputs(sys.modules[home], seen)


def _constants(value: object) -> Iterator[bytes]:
    """The kinds of value that numba freezes into a kernel. They do not know their home module."""
    if isinstance(value, tuple):
        for item in value:
            yield from _constants(item)
    elif isinstance(value, int | float | str | np.generic | np.ndarray):
        yield repr(np.asarray(value).tolist()).encode()


class _CheckedFiles(IndexDataCacheFile):
    """Machine code is saved with a checksum, because running a damaged copy could crash."""

    def save(self, key: Any, data: Any) -> None:
        payload = dumps(data)
        with suppress(OSError):  # A full disk costs only another compilation.
            super().save(key, (self._checksum(key, payload), payload))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            if (saved := super().load(key)) is None:
                return None
            checksum, payload = saved
            if checksum == self._checksum(key, payload):
                return pickle.loads(payload)
        with suppress(OSError):
            self.flush()
        return None

    def _checksum(self, key: Any, payload: bytes) -> bytes:
        # numba numbers its files anew after an update, so one may be of another stamp or key.
        return hashlib.sha256(self._source_stamp + repr(key).encode() + payload).digest()
