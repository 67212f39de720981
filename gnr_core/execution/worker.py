"""Setting up a Dask worker's process."""

import ctypes
import platform

from threadpoolctl import threadpool_limits

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From malloc.h.
_KEPT_BYTES = 1 << 25


def dedicate_process() -> None:
    threadpool_limits(1)
    # In a young process, and under Dask's nanny, glibc hands every freed array back to the
    # system. Getting the pages again can halve the pace of a short task.
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)
