"""Files that give several values for each sample, such as counts beside TPM."""

import re
from collections import Counter
from collections.abc import Sequence

from gnr_core.phrases import listed
from gnr_core.reading import vocabulary as words
from gnr_core.reading.numbers import is_number
from gnr_core.reading.record import Record
from gnr_core.reading.table import Table

_ENDS_IN_MEASURE = re.compile(rf"(?:(?P<sample>.+?)[ ._:-])??(?P<measure>{words.MEASURE})", re.I)
_STARTS_WITH_MEASURE = re.compile(rf"(?P<measure>{words.MEASURE})[ ._:-](?P<sample>.+)", re.I)


def has_measure_row(table: Table) -> bool:
    """Whether a second header row tells apart the columns of each sample, as Firehose's does."""
    if not all(table.header[1:]):
        return False
    repeats = set(Counter(table.header[1:]).values())
    cells = table.row(0)[1:]
    return repeats == {len(set(cells))} != {1} and not any(map(is_number, cells))


def keep_one_measure(table: Table, columns: Sequence[int], record: Record) -> dict[int, str]:
    """Return the columns to read, each with its sample's name."""
    parts = _split_names(table, columns)
    measures = list(dict.fromkeys(measure for _, measure in parts.values()))
    if not measures:
        return {column: table.header[column] for column in columns}
    counts = next(filter(words.COUNT_MEASURE.fullmatch, measures), None)
    guess = measures[0] if len(measures) == 1 else counts
    kept = record.choose("measure", measures, guess, table.file, "has several values per sample")
    if others := [measure for measure in measures if measure != kept]:
        record.note(f"Kept each sample's {kept!r} and left out {listed(others)}.")
    return {column: sample for column, (sample, measure) in parts.items() if measure == kept}


def _split_names(table: Table, columns: Sequence[int]) -> dict[int, tuple[str, str]]:
    if has_measure_row(table):
        measures = table.row(0)
        return {column: (table.header[column], measures[column]) for column in columns}
    for pattern in (_ENDS_IN_MEASURE, _STARTS_WITH_MEASURE):
        parts = {
            column: (match["sample"] or "", match["measure"])
            for column in columns
            if (match := pattern.fullmatch(table.header[column]))
        }
        if len(parts) == len(columns) and len({measure for _, measure in parts.values()}) > 1:
            return parts
    return {}
