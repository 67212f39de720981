"""An expression matrix with its names and classes, as it was read."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gnr_core.arrays import Floats, slices
from gnr_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ASSAYS = {
    "counts": "Read counts",
    "intensities": "Intensities",
    "log-scale": "Log scale",
    "ct": "qPCR cycles (Ct)",
}
UNDETERMINED = 999.0  # The Ct of a well in which nothing was detected.


def _texts(items: Iterable[Any]) -> tuple[str, ...]:
    """NumPy's and pandas' gaps become "", and 1.0 becomes "1"."""

    def text(item: Any) -> str:
        if item is None or str(item) in ("nan", "<NA>", "NaT"):
            return ""
        return str(int(item)) if isinstance(item, float) and item.is_integer() else str(item)

    items = tuple(items)
    if set(map(type, items)) <= {str}:
        return items
    return tuple(str(item) if isinstance(item, str) else text(item) for item in items)


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Values before any transform, samples by genes. Checked on construction.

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

    def __post_init__(self) -> None:
        try:
            values = np.ascontiguousarray(self.values, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The values of {self.source} are not all numbers ({error})."
            ) from None
        sheet = {str(name): _texts(cells) for name, cells in self.sheet.items()}
        labels = tuple(text or None for text in _texts(self.labels))
        names = {"samples": _texts(self.samples), "genes": _texts(self.genes)}
        for name, value in (names | {"values": values, "labels": labels, "sheet": sheet}).items():
            object.__setattr__(self, name, value)
        for fault in self._faults():
            raise InputError(f"{self.source} {fault}")

    def _faults(self) -> Iterator[str]:
        if self.values.shape != (shape := (self.n_samples, self.n_genes)):
            yield (
                f"has {shape[0]:,} sample names and {shape[1]:,} gene names, but values of shape "
                f"{self.values.shape}. Give them as samples by genes, with a name for each."
            )
        for name, cells in {"labels": self.labels, **self.sheet}.items():
            if len(cells) != self.n_samples:
                yield f"has {shape[0]:,} samples, but {len(cells):,} in '{name}'. Give one each."
        for kind, names in (("sample", self.samples), ("gene", self.genes)):
            if len(set(names)) < len(names):
                name = Counter(names).most_common(1)[0][0]
                yield f"has several {kind}s named '{name}'. Rename them."
        if self.assay not in (None, *ASSAYS):
            yield f"has the assay {self.assay!r}. Choose from: {', '.join(ASSAYS)}."
        for part in slices(self.n_samples, max(self.n_genes, 1)):
            if (infinite := np.isinf(self.values[part])).any():
                row, column = np.argwhere(infinite)[0]
                yield (
                    f"has an infinite value for '{self.genes[column]}' in "
                    f"'{self.samples[part][row]}'. Replace it with a number or NaN."
                )

    @classmethod
    def from_frame(
        cls,
        X: "pd.DataFrame | ArrayLike",
        y: "pd.Series | ArrayLike | None" = None,
        *,
        sheet: "pd.DataFrame | None" = None,
        assay: str | None = None,
    ) -> "Dataset":
        """From values, samples by genes, and each sample's class.

        A Series or a `sheet` is matched by its index where that names the samples, and otherwise by
        position. A structured `y` of event and time, as scikit-survival's, is a survival outcome.
        """
        import pandas as pd

        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")

        def aligned(table: Any) -> Any:
            named = hasattr(table, "loc") and not table.index.equals(frame.index)
            if named and table.index.is_unique and frame.index.isin(table.index).any():
                return table.reindex(frame.index)
            return table

        columns = {} if sheet is None else dict(aligned(sheet).items())
        labels, label_column = [None] * len(frame) if y is None else aligned(y), None
        if fields := getattr(getattr(y, "dtype", None), "names", None):
            events, columns["time"] = (np.asarray(y)[name] for name in fields[:2])
            labels, label_column = np.asarray(events, dtype=int).tolist(), "event"
        return cls(
            values=frame.to_numpy(na_value=np.nan),
            samples=tuple(frame.index),
            genes=tuple(frame.columns),
            labels=tuple(labels),
            label_column=label_column,
            sheet=columns,
            assay=assay,
        )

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
