"""The samples that have given values in the sheet's columns or as their class."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from gnr_core.data.class_names import class_key
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.phrases import counted, listed, quoted
from gnr_core.reading.labels import Labels
from gnr_core.reading.record import Record
from gnr_core.reading.vocabulary import is_missing_label


def rows_to_keep(data: Dataset, new_labels: Labels, record: Record) -> list[int]:
    """Rows with one of the values in every column asked for. A class has its old and new name."""
    columns = {name: [cells] for name, cells in data.sheet.items()}
    if data.classes:
        labellings = [tuple(label or "" for label in each) for each in (data.labels, new_labels)]
        columns.setdefault(data.label_column or "class", labellings)
    asked: dict[str, list[str]] = defaultdict(list)
    for column, values in record.options.only:
        asked[_find_column(column, columns, data.source)].extend(values)

    rows, terms = set(range(data.n_samples)), []
    for column, texts in asked.items():
        spelt = {_key(cell): cell for cells in columns[column] for cell in cells}
        keys = list(dict.fromkeys(_find_values(texts, spelt, column)))
        rows &= {i for cells in columns[column] for i in rows if _key(cells[i]) in keys}
        terms.append(f"{quoted(column)} is {' or '.join(quoted(spelt[key]) for key in keys)}")
    condition = " and ".join(terms)
    if not rows:
        raise InputError(f"{data.source} has no sample where {condition}. Ask for less.", "only")
    record.note(f"Kept {len(rows):,} of {counted(data.n_samples, 'sample')}, where {condition}.")
    return sorted(rows)


def _key(value: str) -> str:
    return "" if is_missing_label(value) else class_key(value)


def _find_column(name: str, columns: Collection[str], file: str) -> str:
    alike = [name] if name in columns else [c for c in columns if class_key(c) == class_key(name)]
    if len(alike) != 1:
        choices = f"Choose from: {listed([*columns], 20)}." if columns else "Give a sample sheet."
        raise InputError(f"The samples of {file} have no column {quoted(name)}. {choices}", "only")
    return alike[0]


def _find_values(texts: Sequence[str], spelt: dict[str, str], column: str) -> Iterator[str]:
    """The values' keys. Pieces that are no values may be one that was split at its commas."""
    if all(_key(text) in spelt for text in texts):
        yield from map(_key, texts)
        return
    while texts:
        sizes = range(len(texts), 0, -1)
        if not (size := next((n for n in sizes if _key(",".join(texts[:n])) in spelt), 0)):
            raise InputError(
                f"No sample has {quoted(texts[0])} under {quoted(column)}. "
                f"Choose from: {listed(sorted(filter(None, spelt.values())), 20)}.",
                "only",
            )
        yield _key(",".join(texts[:size]))
        texts = texts[size:]
