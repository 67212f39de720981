"""An exact active-set solver for one two-class linear SVM (C = 1, hinge loss, free intercept).

It maximises the dual, `sum(y * beta) - |w|^2 / 2` with `w = sum(beta * x)`, `sum(beta) = 0` and
each `beta` between 0 and its label `y`. The gradient of a sample is `y - w.x`. At the optimum no
sample that can rise has a higher gradient than one that can fall, and the intercept lies between.

A *basis* of at most `n_genes + 1` samples is kept exactly on the margin while one other sample
moves, so a step lands where SMO would need many to creep, and a sample can be taken out of a
solved problem in a few steps.
"""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import step, subkernel
from gnr_core.kernels.simd import (
    WIDTH,
    counting,
    dot,
    filled,
    highest,
    if_greater,
    load,
    padded,
    store,
)

TOLERANCE = 1e-6  # On the gradient, as libsvm's, whose default is 1e-3.
_AT_BOUND = 1e-9
_NO_MOVE = 1e-11


def _rows(count: int) -> Sequence[int]:
    """numba compiles a step again for each plain int passed to it, but not for a NumPy one."""
    return cast(Sequence[int], np.arange(count))


# Rows of Machine.samples, Machine.slots and Machine.weights.
LABEL, LOWER, UPPER, BETA, SAVED_BETA = _rows(5)
_PRODUCTS, _RATES = _rows(2)
WEIGHTS, _SAVED_WEIGHTS = _rows(2)


class Machine(NamedTuple):
    """The memory of one problem. Rows of floats are padded with zeros to whole vectors.

    Slot 0 of the basis stands for the intercept, and slots from 1 hold samples.
    """

    by_sample: Floats  # (n_samples, n_genes)
    by_gene: Floats  # (n_genes, n_samples)
    samples: Floats  # (5, n_samples)
    weights: Floats  # (2, n_genes)
    slots: Floats  # (2, n_slots)
    inverse: Floats  # (n_slots, n_slots), of the basis' Gram matrix bordered with ones
    saved_inverse: Floats
    basis: Ints  # (n_slots,); basis[0] counts the slots in use
    saved_basis: Ints


@subkernel
def new_machine(n_positive: int, n_negative: int, n_genes: int) -> Machine:
    """Allocate a problem whose positive samples come first."""
    n_samples = n_positive + n_negative
    n_slots = min(n_genes, n_samples) + 3
    samples = np.zeros((5, padded(n_samples)))
    for sample in range(n_samples):
        label = 1.0 if sample < n_positive else -1.0
        samples[LABEL, sample] = label
        samples[UPPER if sample < n_positive else LOWER, sample] = label
    return Machine(
        np.zeros((n_samples, padded(n_genes))),
        np.zeros((n_genes, padded(n_samples))),
        samples,
        np.zeros((2, padded(n_genes))),
        np.zeros((2, padded(n_slots))),
        np.zeros((n_slots, padded(n_slots))),
        np.zeros((n_slots, padded(n_slots))),
        np.zeros(n_slots, np.int64),
        np.zeros(n_slots, np.int64),
    )


@step
def _add_row(into: Floats, row: int, factor: float, source: Floats, source_row: int) -> None:
    for column in range(0, into.shape[1], WIDTH):
        store(
            into, row, column, load(into, row, column) + factor * load(source, source_row, column)
        )


@step
def _copy_row(into: Floats, row: int, source: Floats, source_row: int) -> None:
    for column in range(0, into.shape[1], WIDTH):
        store(into, row, column, load(source, source_row, column))


@step
def _clear_row(matrix: Floats, row: int) -> None:
    for column in range(0, matrix.shape[1], WIDTH):
        store(matrix, row, column, filled(0.0))


@step
def _gradient(m: Machine, sample: int) -> float:
    return float(m.samples[LABEL, sample]) - dot(m.weights, WEIGHTS, m.by_sample, sample)


@step
def _extremes(m: Machine) -> tuple[int, float, int, float]:
    """The highest gradient that can rise and the lowest that can fall, each with its sample."""
    top, bottom = filled(-np.inf), filled(-np.inf)
    top_at, bottom_at, here = filled(0.0), filled(0.0), counting()
    for column in range(0, m.samples.shape[1], WIDTH):
        gradient = load(m.samples, LABEL, column)
        for gene in range(m.by_gene.shape[0]):
            gradient -= m.weights[WEIGHTS, gene] * load(m.by_gene, gene, column)
        beta = load(m.samples, BETA, column)
        rising = if_greater(load(m.samples, UPPER, column) - beta, _AT_BOUND, gradient, -np.inf)
        falling = if_greater(
            beta - load(m.samples, LOWER, column), _AT_BOUND, 0 - gradient, -np.inf
        )
        top_at, top = if_greater(rising, top, here, top_at), if_greater(rising, top, rising, top)
        bottom_at = if_greater(falling, bottom, here, bottom_at)
        bottom = if_greater(falling, bottom, falling, bottom)
        here += WIDTH
    high, low = highest(top), highest(bottom)
    riser = int(highest(if_greater(high, top, 0.0, top_at)))
    faller = int(highest(if_greater(low, bottom, 0.0, bottom_at)))
    return riser, high, faller, -low


@step
def _restart_basis(m: Machine, sample: int) -> None:
    _clear_row(m.inverse, 0)
    _clear_row(m.inverse, 1)
    m.inverse[0, 0] = -dot(m.by_sample, sample, m.by_sample, sample)
    m.inverse[0, 1] = m.inverse[1, 0] = 1.0
    m.basis[0], m.basis[1] = 2, sample


@step
def _slot_of(m: Machine, sample: int) -> int:
    """The sample's slot in the basis, or 0."""
    found = 0
    for slot in range(1, m.basis[0]):
        found = slot if m.basis[slot] == sample else found
    return found


@step
def _admit(m: Machine, sample: int, curvature: float) -> None:
    """Add the sample whose rates were just computed to the basis."""
    new = m.basis[0]
    m.slots[_RATES, new] = 1.0
    _clear_row(m.inverse, new)
    scale = 1.0 / curvature
    for slot in range(new + 1):
        _add_row(m.inverse, slot, m.slots[_RATES, slot] * scale, m.slots, _RATES)
    m.basis[0], m.basis[new] = new + 1, sample


@step
def _dismiss(m: Machine, gone: int) -> None:
    """Take a slot out of the basis, and move the last slot into its place."""
    last = m.basis[0] - 1
    m.basis[0] = last
    if last == 1:
        return
    scale = -1.0 / m.inverse[gone, gone]
    _copy_row(m.slots, _RATES, m.inverse, gone)
    _copy_row(m.inverse, gone, m.inverse, last)
    m.basis[gone] = m.basis[last]
    for slot in range(last):
        _add_row(m.inverse, slot, m.inverse[slot, gone] * scale, m.slots, _RATES)
        m.inverse[slot, gone] = m.inverse[slot, last]
        m.inverse[slot, last] = 0.0


@step
def _rates(m: Machine, sample: int) -> float:
    """Find how the basis follows a unit rise of the sample's beta; return the dual's curvature."""
    used = m.basis[0]
    for slot in range(1, used):
        m.slots[_PRODUCTS, slot] = dot(m.by_sample, m.basis[slot], m.by_sample, sample)
    for column in range(0, m.slots.shape[1], WIDTH):
        rates = 0 - load(m.inverse, 0, column)
        for slot in range(1, used):
            rates -= m.slots[_PRODUCTS, slot] * load(m.inverse, slot, column)
        store(m.slots, _RATES, column, rates)
    curvature = dot(m.by_sample, sample, m.by_sample, sample) + m.slots[_RATES, 0]
    for slot in range(1, used):
        curvature += m.slots[_RATES, slot] * m.slots[_PRODUCTS, slot]
    return float(curvature)


@step
def _advance(m: Machine, sample: int, change: float) -> tuple[float, int]:
    """Change the sample's beta as far as the basis can follow.

    Returns the change made, and the slot that reached a bound first, or 0 if none did.
    """
    share, blocked = 1.0, 0
    for slot in range(1, m.basis[0]):
        member, move = m.basis[slot], change * m.slots[_RATES, slot]
        room = m.samples[LOWER + (move > 0), member] - m.samples[BETA, member]
        allowed = max(room / move, 0.0) if abs(move) > _NO_MOVE else 1.0
        blocked = slot if allowed < share else blocked
        share = min(share, allowed)
    change *= share
    m.samples[BETA, sample] += change
    for slot in range(1, m.basis[0]):
        m.samples[BETA, m.basis[slot]] += change * m.slots[_RATES, slot]
    for column in range(0, m.weights.shape[1], WIDTH):
        shift = load(m.by_sample, sample, column)
        for slot in range(1, m.basis[0]):
            shift += m.slots[_RATES, slot] * load(m.by_sample, m.basis[slot], column)
        store(m.weights, WEIGHTS, column, load(m.weights, WEIGHTS, column) + change * shift)
    return change, blocked


@step
def _improve(m: Machine, sample: int, excess: float) -> None:
    """Move a sample whose gradient exceeds the basis' until it meets the margin or a bound."""
    while abs(excess) > TOLERANCE / 4:
        curvature = _rates(m, sample)
        room = m.samples[LOWER + (excess > 0), sample] - m.samples[BETA, sample]
        # A full basis pins w, so any curvature there is rounding error.
        reaches_margin = curvature * abs(room) > abs(excess) and m.basis[0] < len(m.basis) - 1
        change, blocked = _advance(m, sample, excess / curvature if reaches_margin else room)
        if not blocked:
            if reaches_margin:
                _admit(m, sample, curvature)
            return
        excess -= change * curvature
        _dismiss(m, blocked)
        if m.basis[0] == 1:
            _restart_basis(m, sample)
            return


@step
def _optimise(m: Machine) -> float:
    """Reach the optimum from any feasible point, and return the intercept."""
    for _ in range(10_000 * len(m.by_sample)):
        riser, high, faller, low = _extremes(m)
        if high - low < TOLERANCE:
            return (high + low) / 2
        if m.basis[0] == 1:
            _restart_basis(m, riser)
        level = _gradient(m, m.basis[1])
        sample, gradient = (riser, high) if high - level > level - low else (faller, low)
        if _slot_of(m, sample):  # Rounding has let the basis drift off the margin.
            m.basis[0] = 1
        else:
            _improve(m, sample, gradient - level)
    raise ArithmeticError("The SVM solver did not converge.")


@step
def solve(m: Machine) -> float:
    """Solve for the values in `by_sample` and `by_gene`, and return the intercept."""
    _clear_row(m.samples, BETA)
    _clear_row(m.weights, WEIGHTS)
    m.basis[0] = 1
    return _optimise(m)


@step
def _copy_basis(into: Ints, inverse: Floats, source: Ints, source_inverse: Floats) -> None:
    for slot in range(source[0]):
        into[slot] = source[slot]
        _copy_row(inverse, slot, source_inverse, slot)


@step
def margin_without(m: Machine, sample: int) -> float:
    """The sample's decision value had it been left out. The solved problem is put back."""
    _copy_row(m.samples, SAVED_BETA, m.samples, BETA)
    _copy_row(m.weights, _SAVED_WEIGHTS, m.weights, WEIGHTS)
    _copy_basis(m.saved_basis, m.saved_inverse, m.basis, m.inverse)
    lower, upper = m.samples[LOWER, sample], m.samples[UPPER, sample]

    blocked = _slot_of(m, sample)
    while True:
        if blocked:
            _dismiss(m, blocked)
        beta = m.samples[BETA, sample]
        if abs(beta) < _AT_BOUND:
            break
        if m.basis[0] == 1:
            m.samples[LOWER, sample] = m.samples[UPPER, sample] = beta
            riser, _, faller, _ = _extremes(m)
            _restart_basis(m, riser if beta > 0 else faller)
        _rates(m, sample)
        _, blocked = _advance(m, sample, -beta)
    m.samples[LOWER, sample] = m.samples[UPPER, sample] = m.samples[BETA, sample] = 0.0
    decision = _optimise(m) + dot(m.weights, WEIGHTS, m.by_sample, sample)

    m.samples[LOWER, sample], m.samples[UPPER, sample] = lower, upper
    _copy_row(m.samples, BETA, m.samples, SAVED_BETA)
    _copy_row(m.weights, WEIGHTS, m.weights, _SAVED_WEIGHTS)
    _copy_basis(m.basis, m.inverse, m.saved_basis, m.saved_inverse)
    return decision
