"""An expression matrix with its names and classes, as it was read."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gnr_core.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd

ASSAYS = {
    "counts": "Read counts",
    "intensities": "Intensities",
    "log-scale": "Log scale",
    "ct": "qPCR cycles (Ct)",
}
UNDETERMINED = 999.0  # The Ct of a well in which nothing was detected.


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Values before any transform, samples by genes.

    Attributes
    ----------
    values : (n_samples, n_genes) float64, C order
        NaN where a value is missing, never infinite.
    samples, genes
        Unique names, in the file's order.
    labels
        Each sample's class, or None where it has none.
    label_column
        The column that gave the classes, if one did.
    sheet
        What else is known of the samples: column name to one text per sample, "" if missing.
    assay
        One of `ASSAYS`, if the user or the file says which. None leaves it to the study check.
    source
        The matrix's file name, for messages.
    notes
        Sentences on how the file was read and what was odd.
    arguments
        What makes the `gnr` command read the same data; empty if no files hold just this.
    """

    values: Floats
    samples: tuple[str, ...]
    genes: tuple[str, ...]
    labels: tuple[str | None, ...]
    label_column: str | None = None
    sheet: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    assay: str | None = None
    source: str = "the data"
    notes: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()

    @property
    def n_samples(self) -> int:
        return len(self.samples)

    @property
    def n_genes(self) -> int:
        return len(self.genes)

    @property
    def classes(self) -> dict[str, int]:
        """Number of samples in each class, in sorted order of the class names."""
        return dict(sorted(Counter(label for label in self.labels if label is not None).items()))

    @property
    def X(self) -> "pd.DataFrame":
        """The values under their sample and gene names, as scikit-learn takes them."""
        import pandas as pd  # On use, since it takes longer to load than most files to read.

        return pd.DataFrame(self.values, index=self.samples, columns=self.genes, copy=False)

    @property
    def y(self) -> NDArray[np.object_]:
        """The labels, as scikit-learn takes them."""
        return np.array(self.labels, dtype=object)

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the values, names, labels and sheet, whatever file they came from."""
        names = json.dumps([self.samples, self.genes, self.labels, sorted(self.sheet.items())])
        digest = hashlib.sha256(names.encode())
        digest.update((self.assay or "").encode())
        digest.update(np.ascontiguousarray(self.values).data)
        return digest.hexdigest()

    def take(self, rows: Sequence[int]) -> "Dataset":
        """Return the samples at these positions."""
        return replace(
            self,
            arguments=(),
            values=self.values[list(rows)],
            samples=tuple(self.samples[row] for row in rows),
            labels=tuple(self.labels[row] for row in rows),
            sheet={name: tuple(cells[row] for row in rows) for name, cells in self.sheet.items()},
        )
