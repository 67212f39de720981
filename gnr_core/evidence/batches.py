"""Whether the batches in which samples were processed go hand in hand with their classes."""

from dataclasses import dataclass

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.data.dataset import Dataset
from gnr_core.data.training import Training
from gnr_core.study.sheet import BATCH, find_column

_SHUFFLES = 999
_STRONG = 0.3  # Cramer's V from which an association could explain a good part of a result.


@dataclass(frozen=True, eq=False)
class Batches:
    column: str
    names: tuple[str, ...]
    codes: Ints  # Each analysed sample's position in `names`.


class BatchCheck(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    counts
        Batches by classes.
    association
        Cramer's V: 0 if every batch has the same mix of classes, 1 if the batch gives the class.
    p
        How often shuffled classes are as closely tied to the batches.
    """

    column: str
    batches: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    association: float
    p: float
    confounded: bool


def find_batches(data: Dataset, training: Training, name: str | None) -> Batches | None:
    if not (column := find_column(data, name, BATCH)):
        return None
    spellings: dict[str, str] = {}
    cells = [data.sheet[column][row].strip() or "(not given)" for row in training.rows]
    names, codes = np.unique(
        [spellings.setdefault(c.casefold(), c) for c in cells], return_inverse=True
    )
    return Batches(column, tuple(names.tolist()), codes)


def check_batches(batches: Batches, y: Ints) -> BatchCheck:
    shape = (len(batches.names), int(y.max()) + 1)

    def table(labels: Ints) -> Ints:
        return np.bincount(
            batches.codes * shape[1] + labels, minlength=shape[0] * shape[1]
        ).reshape(shape)

    counts = table(y)
    expected: Floats = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(y)

    def chi_squared(labels: Ints) -> float:
        return float((np.square(table(labels) - expected) / expected).sum())

    rng, seen = np.random.default_rng(0), chi_squared(y)
    matches = sum(chi_squared(rng.permutation(y)) >= seen - 1e-9 for _ in range(_SHUFFLES))
    association = float(np.sqrt(seen / len(y) / max(min(shape) - 1, 1)))
    p = (matches + 1) / (_SHUFFLES + 1)
    # With very few samples, even batches that give the class away cannot reach significance.
    given_away = 1 < shape[0] <= len(y) / 2 and association > 1 - 1e-9
    return BatchCheck(
        column=batches.column,
        batches=batches.names,
        counts=tuple(map(tuple, counts.tolist())),
        association=association,
        p=p,
        confounded=given_away or (p <= 0.05 and association >= _STRONG),
    )
