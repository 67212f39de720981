"""Columns of codes, such as 0 and 1, that passed for genes at either end of the matrix.

They are judged once the classes are known: a code for the classes would make a perfect panel.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.data.dataset import Dataset
from gnr_core.phrases import listed
from gnr_core.reading.labels import Labels
from gnr_core.reading.names import make_unique
from gnr_core.reading.record import Record

HIGHEST_CODE = 10
_OUTERMOST = 3
_LONGEST_RUN = 10
_NEIGHBOURS = 50
_FEW = 0.1


def set_class_codes_aside(data: Dataset, labellings: Sequence[Labels], record: Record) -> Dataset:
    """Move codes that repeat the classes to the sheet, and report other codes that stand out."""

    def repeats_classes(position: int) -> bool:
        return any(_repeats(data.values[:, position], labels) for labels in labellings)

    def is_suspect(position: int) -> bool:
        return is_code(data.values[:, position]) or repeats_classes(position)

    ends = range(data.n_genes), range(data.n_genes)[::-1]
    suspects = [
        {*filter(is_suspect, end[:_OUTERMOST]), *takewhile(is_suspect, end[:_LONGEST_RUN])}
        for end in ends
    ]
    found, doubtful = set(), set()
    for end, positions in zip(ends, suspects, strict=True):
        near = end[: _NEIGHBOURS + len(positions)]
        neighbours = [data.values[:, i] for i in near if i not in suspects[0] | suspects[1]]
        for position in positions if neighbours else ():
            column = data.values[:, position]
            alike = _share_alike(column, neighbours)
            # Chance can match a few counts to a small class, but not many counts to a large one.
            if repeats_classes(position) and alike <= (0.5 if _is_busy(column) else _FEW):
                found.add(position)
            elif alike <= _FEW or repeats_classes(position):
                doubtful.add(position)
    if names := [data.genes[position] for position in sorted(doubtful - found)]:
        record.note(
            f"Kept as genes, though their few whole values look like codes: {listed(names)}. "
            "Choose to ignore any that is no gene."
        )
    return _moved_to_sheet(data, sorted(found), record) if found else data


def is_code(column: Floats) -> bool:
    """Whether the values are two or three small whole numbers, which recur."""
    return 2 <= _n_codes(column) <= 3


def is_flat(column: Floats) -> bool:
    """Whether the values are codes or never vary, as those of a barely expressed gene do."""
    return 1 <= _n_codes(column) <= 3


def _n_codes(column: Floats) -> int:
    """How many different values there are, or 0 unless they are small, whole and recurring."""
    known = column[~np.isnan(column)]
    if (known % 1).any() or (np.abs(known) > HIGHEST_CODE).any():
        return 0
    n_codes = len(np.unique(known))
    return n_codes if 2 * n_codes <= len(known) else 0


def _is_busy(column: Floats) -> bool:
    """Whether more than a few samples depart from the commonest value."""
    _, sizes = np.unique(column[~np.isnan(column)], return_counts=True)
    return bool(sizes.sum() - sizes.max() >= max(4, sizes.sum() / 10))


def _share_alike(column: Floats, neighbours: Sequence[Floats]) -> float:
    def share(test: Callable[[Floats], bool]) -> float:
        return sum(map(test, neighbours)) / len(neighbours)

    if _is_busy(column):
        most = max(3, _n_codes(column))
        return share(lambda other: 2 <= _n_codes(other) <= most and _is_busy(other))
    are_counts = share(lambda other: not (np.nan_to_num(other) % 1).any()) == 1
    return share(is_flat if are_counts else is_code)


def _repeats(column: Floats, labels: Labels) -> bool:
    """Whether each class has one code, and each code one class."""
    if _n_codes(column) < 2:
        return False
    pairs = [
        (code, label)
        for code, label in zip(column.tolist(), labels, strict=True)
        if label is not None and not np.isnan(code)
    ]
    n_codes, n_classes = len({code for code, _ in pairs}), len({label for _, label in pairs})
    return 2 <= n_codes == n_classes == len(set(pairs)) <= len(pairs) / 2


def _moved_to_sheet(data: Dataset, positions: Sequence[int], record: Record) -> Dataset:
    titles = [data.genes[position] for position in positions]
    record.note(f"Codes that repeat the classes are not genes: {listed(titles)}.")
    texts = [
        tuple("" if np.isnan(code) else f"{code:.0f}" for code in data.values[:, position])
        for position in positions
    ]
    kept = np.delete(np.arange(data.n_genes), positions)
    names = make_unique([*data.sheet, *titles])
    return replace(
        data,
        values=data.values.take(kept, axis=1),
        genes=tuple(data.genes[position] for position in kept),
        sheet=dict(zip(names, [*data.sheet.values(), *texts], strict=True)),
    )
