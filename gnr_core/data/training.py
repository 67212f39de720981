"""The samples that a discovery may learn from."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.data.class_names import class_key
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.phrases import first_few

_BLOCK_VALUES = 1 << 17


def slices(count: int, other_side: int, least: int = 1) -> Iterator[slice]:
    """Cut one side of a matrix into blocks that stay in the processor's cache."""
    length = max(least, _BLOCK_VALUES // other_side)
    return (slice(start, start + length) for start in range(0, count, length))


def class_among(name: str, classes: Collection[str]) -> str | None:
    """The class of exactly this name, or else the first that differs only in spelling."""
    if name in classes:
        return name
    key = class_key(name)
    return next((known for known in classes if class_key(known) == key), None)


def find_class(name: str, data: Dataset) -> str:
    """A class as the data spells it."""
    if (known := class_among(name, data.classes)) is not None:
        return known
    choices = ", ".join(list(data.classes)[:20])
    raise InputError(f"{data.source} has no class named '{name}'. Choose from: {choices}.")


class Scale(NamedTuple):
    """What the study check settled about the values.

    Attributes
    ----------
    floor
        The value of a gene that was not detected, if there is one.
    levelled
        Each sample is to be brought to one overall level.
    pseudocount
        Added to counts per million before their logarithm.
    """

    assay: str
    floor: float | None = None
    levelled: bool = False
    pseudocount: float = 1.0

    @property
    def logged(self) -> bool:
        return self.assay in ("log-scale", "ct")


@dataclass(frozen=True, eq=False)
class Training:
    """Some rows of a matrix with their classes. Folds share the matrix instead of copying it.

    Attributes
    ----------
    rows : (n_samples,)
        The rows of the matrix that belong to this set. No method gives out anything of the others.
    y : (n_samples,)
        Each sample's position in `classes`.
    patients : (n_samples,)
        Samples with the same number stay on one side of every split.
    scale, set_aside
        From the study check: what the values are, and which columns may not enter a panel.
    """

    _matrix: Floats
    rows: Ints
    y: Ints
    genes: Sequence[str]
    classes: tuple[str, ...]
    source: str
    patients: Ints
    scale: Scale | None = None
    set_aside: Bools | None = None
    _measured: dict[Callable[[Floats], Floats], Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, wanted: Sequence[str] = ()) -> "Training":
        """The samples of the wanted classes, by default all, if they can be told apart at all."""
        if not data.classes:
            raise InputError(
                f"{data.source} has no class column, so there is nothing to tell apart. Add a "
                "column named 'class', name the column that holds the classes, or give a sample "
                "sheet.",
                "label_column",
                "labels",
            )
        classes = tuple(sorted({find_class(name, data) for name in wanted or data.classes}))
        if len(classes) == 1 < len(data.classes):
            raise InputError(
                f"Only '{classes[0]}' is chosen. Choose two classes or more to compare."
            )
        if len(classes) == 1:
            raise InputError(
                f"Every sample in {data.source} has the class '{classes[0]}'. A panel needs at "
                "least two classes: add the other samples, or choose another class column."
            )
        codes = {name: code for code, name in enumerate(classes)}
        labelled = [
            (row, codes[name]) for row, name in enumerate(data.labels) if name and name in codes
        ]
        rows, y = np.array(labelled, dtype=np.int64).T.copy()
        return cls(data.values, rows, y, data.genes, classes, data.source, rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_gene(self) -> Bools:
        return np.ones(len(self.genes), bool) if self.set_aside is None else ~self.set_aside

    @property
    def targets(self) -> Floats:
        """The outcome as columns of numbers, to test what goes with it."""
        return np.eye(len(self.classes))[self.y]

    def read(
        self, samples: slice | Ints = slice(None), genes: slice | Ints = slice(None)
    ) -> Floats:
        """A fresh copy of some of the values, samples by genes."""
        rows = self.rows[samples]
        if isinstance(genes, slice):
            return self._matrix[rows, genes]
        # `take` is twice as fast, but first copies a whole matrix that is unaligned, as Dask's are.
        if self._matrix.flags.c_contiguous and self._matrix.flags.aligned:
            return np.asarray(self._matrix.take(rows[:, None] * self._matrix.shape[1] + genes))
        return self._matrix[rows[:, None], genes]

    def spread_values(self, most: int) -> Floats:
        """All of the values, or at most this many, evenly spread over samples and genes."""
        n_genes = len(self.genes)
        stride = 1 + len(self) * n_genes // most
        while np.gcd(stride, n_genes) > 1:  # Or it would meet the same few genes in every sample.
            stride += 1
        samples, genes = np.divmod(np.arange(0, len(self) * n_genes, stride), n_genes)
        return self._matrix[self.rows[samples], genes]

    def per_sample(self, measure: Callable[[Floats], Floats]) -> Floats:
        """What `measure` makes of each sample's own values. Folds share this work."""
        if measure not in self._measured:
            parts = slices(*self._matrix.shape)
            self._measured[measure] = np.concatenate([measure(self._matrix[p]) for p in parts])
        return self._measured[measure][self.rows]

    def with_values(self, values: Floats) -> "Training":
        """The same samples with their values transformed, samples by genes."""
        rows, scale = np.arange(len(self)), Scale("log-scale")
        return replace(self.with_matrix(values), rows=rows, scale=scale)

    def with_matrix(self, matrix: Floats) -> "Training":
        """The same rows of another matrix."""
        return replace(self, _matrix=matrix, _measured={})

    def take(self, samples: Ints) -> "Training":
        return replace(
            self, rows=self.rows[samples], y=self.y[samples], patients=self.patients[samples]
        )

    def require_class_size(self, least: int, purpose: str) -> None:
        """Refuse classes with fewer than `least` samples, by name."""
        counts = np.bincount(self.y, minlength=len(self.classes))
        small = [
            f"'{name}' has {n}" for name, n in zip(self.classes, counts, strict=True) if n < least
        ]
        if small:
            listed = first_few(small, 5)
            raise InputError(
                f"In {self.source}, each class needs at least {least} samples {purpose}, but "
                f"{listed}. Add samples, or leave such a class out or merge it with another.",
                "classes",
                "rename_classes",
            )
