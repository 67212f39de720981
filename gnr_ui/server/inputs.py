"""A visitor's files and what was read from them."""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.reading import Reading, ReadOptions, Source, Upload, read
from gnr_core.reading.examples import Example
from gnr_core.reports.overview import Overview, overview

_EDITIONS = count()
_OF_THE_CLASSES = ("label_column", "labels_from", "rename_classes")
_OF_THE_SHEET = (*_OF_THE_CLASSES, "sample_column", "labels_part")
_OF_THE_LAYOUT = (*_OF_THE_CLASSES, "name_column", "measure", "ignore")
# A choice ends those that named something which it may take away.
_ENDS = {
    "label_column": _OF_THE_CLASSES,
    "labels_from": _OF_THE_CLASSES,
    "labels_part": _OF_THE_SHEET,
    "orientation": _OF_THE_LAYOUT,
    "header": _OF_THE_LAYOUT,
    "part": (*_OF_THE_LAYOUT, "orientation", "header", "decimal"),
}


@dataclass(eq=False)
class Study:
    """Read at most once. Other files or options make a new study."""

    matrix: Source | None = None
    sheet: Source | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    example: Example | None = None

    reading: Reading | None = field(default=None, init=False)
    problem: InputError | None = field(default=None, init=False)
    edition: int = field(default_factory=lambda: next(_EDITIONS), init=False)
    _overviews: dict[str, Overview] = field(default_factory=dict, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    @classmethod
    def of(cls, example: Example) -> "Study":
        return cls(example.matrix, example.labels, ReadOptions(label_column="class"), example)

    @property
    def data(self) -> Dataset | None:
        return self.reading.dataset if self.reading else None

    def read(self, reader: Callable[..., Reading] | None = None) -> None:
        """New samples for a model bring their own `reader`."""
        # A refresh starts a second script while the first may still be reading.
        with self._lock:
            if self.matrix is None or self.reading or self.problem:
                return
            try:
                self.reading = (reader or read)(
                    self.matrix, labels=self.sheet, options=self.options
                )
            except InputError as problem:
                self.problem = problem.with_traceback(None)

    def overview(self, transform: str) -> Overview:
        """Computed once for each transform. Raises `InputError` if the values cannot take it."""
        with self._lock:
            if self.data and transform not in self._overviews:
                self._overviews[transform] = overview(self.data, transform)
            return self._overviews[transform]

    def with_matrix(self, matrix: Upload) -> "Study":
        """A sheet that is still waiting for its matrix stays; one that had found it goes."""
        waiting = self.reading is None and isinstance(self.sheet, Upload)
        return Study(matrix, self.sheet if waiting else None)

    def with_sheet(self, sheet: Upload | None) -> "Study":
        if self.example:
            return Study(None, sheet)
        return Study(self.matrix, sheet, self._options_without(_OF_THE_SHEET))

    def with_option(self, option: str, value: Any) -> "Study":
        options = self._options_without(_ENDS.get(option, ()))
        return replace(self, options=replace(options, **{option: value}))

    def with_classes_renamed(self, classes: Collection[str], name: str) -> "Study":
        """Give one name to classes as they are called now. An empty name leaves them out."""
        earlier = dict(self.options.rename_classes)
        shown = {each.casefold() for each in classes}
        found = self.reading.classes if self.reading else {}
        more = {old: name for old in found if earlier.get(old, old).casefold() in shown}
        pairs = tuple((old, new) for old, new in (earlier | more).items() if old != new)
        return self.with_option("rename_classes", pairs)

    def _options_without(self, names: Collection[str]) -> ReadOptions:
        unset = ReadOptions()
        return replace(self.options, **{name: getattr(unset, name) for name in names})

    def without_options(self) -> "Study":
        return Study.of(self.example) if self.example else Study(self.matrix, self.sheet)
