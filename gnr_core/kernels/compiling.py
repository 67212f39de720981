"""How every kernel is compiled: serial, without the GIL, and cached on disk."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from gnr_core.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # Its stubs lack the options that are used here.
_INNER: dict[str, Any] = {
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls.

    numba's own threading can abort the process when two threads enter it, so kernels are serial
    and the cores are filled with independent tasks.
    """
    compiled = _njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # With no folder to write to, each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def loose_kernel(function: Function) -> Function:
    """A kernel that may add in any order, so that its sums are vectorised. NaN and inf are kept."""
    return kernel(function, fastmath={"reassoc", "contract"})


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, _njit(**_INNER)(function))


def reduction(function: Function) -> Function:
    """Compile a step whose sums may be taken in any order, which lets LLVM vectorise it."""
    return cast(Function, _njit(_nrt=False, fastmath={"reassoc", "contract"}, **_INNER)(function))


def step(function: Function) -> Function:
    """Compile a small function that only kernels call and that allocates nothing.

    Without the runtime, passing arrays costs no atomic reference counts, which would otherwise
    outweigh the arithmetic of a step that takes tens of nanoseconds.
    """
    return cast(Function, _njit(_nrt=False, forceinline=True, **_INNER)(function))
