"""Eight floats at a time, for kernels whose loops are too short for the compiler to vectorise.

A panel has 2 to 25 genes. A plain loop of that length spends its time on set-up and on the scalar
remainder. These operations work on rows padded with zeros to a multiple of `WIDTH`, and LLVM
lowers them to whatever vector instructions the processor has. They exist only inside kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from gnr_core.arrays import Floats
from gnr_core.kernels.compiling import step

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)
_LOOSE = ("contract",)  # Allows fused multiply-add and nothing else.

intrinsic: Callable[[Any], Any] = extending.intrinsic  # Calls differ from the definitions below.


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_VECTOR_TYPE = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)  # type: ignore[no-untyped-call]


@register_jitable
def padded(length: int) -> int:
    """Round up to whole vectors."""
    return (length + WIDTH - 1) // WIDTH * WIDTH


def padded_zeros(n_rows: int, n_columns: int) -> Floats:
    """A matrix in the layout that `load` reads. Called from Python."""
    shape = (n_rows, padded(n_columns))
    memory = np.zeros(shape[0] * shape[1] + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH  # No vector then straddles cache lines.
    return memory[start : start - WIDTH].reshape(shape)


def padded_rows(matrix: Floats) -> Floats:
    copy = padded_zeros(*matrix.shape)
    copy[:, : matrix.shape[1]] = matrix
    return copy


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, WIDTH), lanes))


def _as_vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Repeat any plain number across the lanes."""
    vectors = []
    for value, kind in zip(values, signature.args, strict=True):
        if kind != _VECTOR_TYPE:
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_VECTOR(ir.Undefined), number, _INDEX(0))
            value = _shuffle(builder, first, [0] * WIDTH)
        vectors.append(value)
    return vectors


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Point at `array[row, column]` of a C-ordered float64 matrix, without bounds checks."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    place = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    item = cgutils.get_item_pointer(context, builder, kind, array, place, wraparound=False)
    return builder.bitcast(item, _VECTOR.as_pointer())


def _is_matrix(kind: Any) -> bool:
    return (kind.dtype, kind.ndim, kind.layout) == (types.float64, 2, "C")


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Read `matrix[row, column : column + WIDTH]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return (_VECTOR_TYPE(matrix, row, column), emit) if _is_matrix(matrix) else None


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write `matrix[row, column : column + WIDTH]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=8)

    return (types.none(matrix, row, column, _VECTOR_TYPE), emit) if _is_matrix(matrix) else None


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _VECTOR_TYPE(number), lambda *call: _as_vectors(*call)[0]


@intrinsic
def counting(_: Any) -> Any:
    """The numbers 0 to WIDTH - 1."""
    return _VECTOR_TYPE(), lambda *call: _VECTOR([float(lane) for lane in range(WIDTH)])


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if `left > right`, else `otherwise`. Any may be a plain number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, yes, no = _as_vectors(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return _VECTOR_TYPE(left, right, then, otherwise), emit


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], WIDTH // 2
        while half:
            other = _shuffle(builder, vector, [lane ^ half for lane in range(WIDTH)])
            vector, half = combine(builder, vector, other), half // 2
        return builder.extract_element(vector, _INDEX(0))

    return intrinsic(lambda _, lanes: (types.float64(_VECTOR_TYPE), emit))


total = _reduction(lambda builder, a, b: builder.fadd(a, b))
highest = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(symbol: Any, instruction: str) -> None:
    """Give an arithmetic operator to two vectors, or to a vector and a plain number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _as_vectors(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=_LOOSE)

    type_callable(symbol)(lambda _: lambda a, b: _VECTOR_TYPE if _VECTOR_TYPE in (a, b) else None)
    for operands in (
        (_VECTOR_TYPE, _VECTOR_TYPE),
        (_VECTOR_TYPE, types.Number),
        (types.Number, _VECTOR_TYPE),
    ):
        lower_builtin(symbol, *operands)(emit)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.isub, "fsub")
_define(operator.mul, "fmul")


@step
def dot(a: Floats, a_row: int, b: Floats, b_row: int) -> float:
    """The inner product of two padded rows."""
    lanes = load(a, a_row, 0) * load(b, b_row, 0)
    for column in range(WIDTH, a.shape[1], WIDTH):
        lanes += load(a, a_row, column) * load(b, b_row, column)
    result: float = total(lanes)
    return result
