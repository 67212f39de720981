"""Whether genes that the user brings can count as held out.

A list that was drawn from this data has seen every fold's test samples. Only the user knows where
a list came from, so they must declare it independent; but a panel that this product found on this
data is remembered, and no declaration makes it so.
"""

import hashlib
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Ints
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import match_genes
from gnr_core.data.training import Training


def _digest(names: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(names)).casefold().encode()).hexdigest()[:16]


class FoundPanels:
    """For each matrix, the panels found on it and the lists that were brought to it before that.

    They are kept as hashes, in memory or also in a folder.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._lines: dict[str, set[str]] = {}
        self._lock = threading.Lock()

    @staticmethod
    def key(data: Dataset) -> str:
        """The same for the same values, whatever their labels and order."""
        return _digest(f"{np.nansum(row):.6e} {np.nansum(row * row):.6e}" for row in data.values)

    def add(self, key: str, genes: Iterable[str]) -> None:
        """Remember the genes that a search chose."""
        self._write(key, " ".join(["found", *sorted(_digest([key, gene]) for gene in genes)]))

    def is_source_of(self, key: str, genes: Sequence[str]) -> bool:
        """Whether half of the genes or more are from one panel that was found before they came.

        A search that later arrives at a user's genes does not count against them.
        """
        lines, brought = self._read(key), f"brought {_digest([key, *genes])}"
        if brought in lines:
            return False
        given = {_digest([key, gene]) for gene in genes}
        panels = (set(line.split()[1:]) for line in lines if line.startswith("found "))
        # One gene in common with a panel can be chance, unless it is all that either has.
        if any(
            len(given & each) >= max(len(given) / 2, min(len(given), len(each), 2))
            for each in panels
        ):
            return True
        self._write(key, brought)
        return False

    def _read(self, key: str) -> set[str]:
        with self._lock:
            lines = set(self._lines.get(key, ()))
        if self._folder and (path := self._folder / key).is_file():
            lines.update(path.read_text(errors="replace").splitlines())
        return lines

    def _write(self, key: str, line: str) -> None:
        if line in self._read(key):
            return
        with self._lock:
            self._lines.setdefault(key, set()).add(line)
            if self._folder:
                with suppress(OSError):  # A read-only home must not cost the run.
                    self._folder.mkdir(parents=True, exist_ok=True)
                    with (self._folder / key).open("a") as file:
                        file.write(f"\n{line}")


class Doubts(NamedTuple):
    """Why genes cannot count as held out, as the end of a sentence about them; None if they can."""

    search: str | None  # The genes that were imposed on the search.
    gene_list: str | None


def find_doubts(training: Training, settings: Settings, found: FoundPanels, key: str) -> Doubts:
    def columns(names: tuple[str, ...]) -> Ints:
        return match_genes(names, training.genes)[0] if names else np.empty(0, np.int64)

    def doubt(given: Ints) -> str | None:
        if not len(given):
            return None
        if found.is_source_of(key, [training.genes[column] for column in given]):
            return "match a panel that was found on this same data"
        return None if settings.independent else "were not declared to be chosen without this data"

    imposed = [doubt(columns(settings.require)), doubt(columns(settings.restrict))]
    if len(excluded := columns(settings.exclude)) > len(training.genes) / 2:
        # That is a restriction by another name.
        imposed.append(doubt(np.delete(np.arange(len(training.genes)), excluded)))
    return Doubts(next(filter(None, imposed), None), doubt(columns(settings.gene_list)))
