"""The samples that a discovery may learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints, slices
from gnr_core.data.class_names import find_class
from gnr_core.data.covariates import Covariate
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.outcomes import AnyOutcome, Classes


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
    """Some rows of a matrix with their outcome. Folds share the matrix instead of copying it.

    Attributes
    ----------
    rows : (n_samples,)
        The rows of the matrix that belong to this set. No method gives out anything of the others.
    patients : (n_samples,)
        Samples with the same number stay on one side of every split.
    scale, set_aside
        From the study check: what the values are, and which columns may not enter a panel.
    covariates, known : (n_samples, n_terms)
        What the panel must add to, and its terms with their gaps.
    studies : (n_samples,)
        Each sample's study, where there are several.
    """

    _matrix: Floats
    rows: Ints
    outcome: AnyOutcome
    genes: Sequence[str]
    source: str
    patients: Ints
    scale: Scale | None = None
    set_aside: Bools | None = None
    covariates: tuple[Covariate, ...] = ()
    known: Floats | None = None
    studies: Ints | None = None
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
        return cls(data.values, rows, Classes(y, classes), data.genes, data.source, rows)

    @classmethod
    def unlabelled(cls, data: Dataset, scale: Scale | None = None) -> "Training":
        """All samples as one class, for the steps that are blind to the outcome."""
        rows = np.arange(data.n_samples)
        return cls(
            data.values, rows, Classes(0 * rows, ("",)), data.genes, data.source, rows, scale
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_gene(self) -> Bools:
        return np.ones(len(self.genes), bool) if self.set_aside is None else ~self.set_aside

    @cached_property
    def y(self) -> Ints:
        """Each sample's class, or for another outcome its stratum."""
        return self.outcome.strata

    @cached_property
    def targets(self) -> Floats:
        """The outcome as columns of numbers, to test what goes with it."""
        return self.outcome.residuals()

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
            self,
            rows=self.rows[samples],
            outcome=self.outcome.take(samples),
            patients=self.patients[samples],
            studies=None if self.studies is None else self.studies[samples],
            known=None if self.known is None else self.known[samples],
        )

    def require_learnable(self, *, validated: bool = False) -> None:
        if lack := self.outcome.shortfall(self.patients, validated=validated):
            raise InputError(f"In {self.source}, {lack.problem}", *lack.options)
