"""Joining a sample sheet to the matrix's samples, by name and never by position."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from gnr_core.errors import InputError
from gnr_core.phrases import counted, listed, quoted
from gnr_core.reading import vocabulary as words
from gnr_core.reading.names import file_stem, make_unique
from gnr_core.reading.record import Record
from gnr_core.reading.table import UNIT, Columns, Matrix, Table

_PATIENT_LENGTH = len("TCGA-AA-0000")
_LONGEST_BARCODE = len("TCGA-AA-0000-01A-11R-A000-07")


@dataclass
class Joined:
    """A sheet's columns in the matrix's order, and for each the first sample it contradicts."""

    file: str
    columns: Columns
    conflicts: dict[str, str] = field(default_factory=dict)


@dataclass
class _Match:
    rows: list[list[int]]
    merit: float


def share_listed(names: Sequence[str], sheet: Table) -> float:
    """The share of these names that the sheet's likeliest column of names holds."""
    keys = [_spelling(name)[:_PATIENT_LENGTH] for name in names[:: len(names) // 500 + 1]]
    columns = [index for index in range(sheet.width) if index < 2 or _names_samples(sheet, index)]
    known = [{_spelling(cell)[:_PATIENT_LENGTH] for cell in sheet.column(i)} for i in columns]
    return max(sum(key in cells for key in keys if key) for cells in known) / max(len(keys), 1)


def join(matrix: Matrix, sheet: Table, record: Record) -> Joined:
    if matrix.samples is None:
        raise InputError(
            f"{matrix.file} does not name its samples, so {sheet.file} cannot be matched to it. "
            "Add the sample names to the matrix, or put the classes in a column of it."
        )
    samples = matrix.samples
    # GEO knows each sample by accession and by title, and a sheet may use either.
    aliases = [samples, *([matrix.facts["title"]] if "title" in matrix.facts else [])]
    for names in aliases:
        for table in _ways_to_read(sheet, names):
            if matches := _match_columns(table, names, record):
                return _join_on_best(matrix.file, names, table, matches, record)
    shown = next((i for i in range(sheet.width) if _names_samples(sheet, i)), 0)
    raise InputError(
        f"No sample of {matrix.file} ({listed(samples, 3)}) is named in {sheet.file} "
        f"({listed(sheet.column(shown), 3) or 'no rows'}). Samples are matched by name, never by "
        "position: check that both files are of one study and use the same names."
    )


def _ways_to_read(sheet: Table, samples: Sequence[str]) -> list[Table]:
    keys = {_spelling(sample) for sample in samples}
    in_header = sum(_spelling(name) in keys for name in sheet.header if name)
    grid = [sheet.header, *map(sheet.row, range(len(sheet.rows)))] if in_header else []
    down = max(
        (sum(_spelling(c) in keys for c in cells) for cells in zip(*grid, strict=True)), default=0
    )
    if in_header > down:
        header, *rows = zip(*grid, strict=True)
        turned = [UNIT.join(row) for row in rows]
        return [replace(sheet, header=list(header), rows=turned, separator=UNIT)]
    if in_header and not any(map(words.is_id_header, sheet.header)):
        rows_with_first = [sheet.separator.join(sheet.header), *sheet.rows]
        return [replace(sheet, header=[""] * sheet.width, rows=rows_with_first), sheet]
    return [sheet]


def _names_samples(sheet: Table, index: int) -> bool:
    name = sheet.header[index]
    return any(w.fullmatch(name) for w in (words.SAMPLE_ID, words.PATIENT_ID, words.ANY_ID))


def _match_columns(sheet: Table, samples: Sequence[str], record: Record) -> dict[int, _Match]:
    columns: Sequence[int] = range(sheet.width)
    titles = _titles(sheet)
    if (given := record.given("sample_column", titles, sheet.file)) is not None:
        columns = [titles.index(given)]
    elif all(_spelling(sample).isdecimal() for sample in samples):
        # Numbers would also match ages and row numbers.
        columns = [index for index in columns if _names_samples(sheet, index)] or [
            next((i for i in columns if sheet.header[i]), 0)
        ]
    keys = [[spell(sample) for sample in samples] for spell in _SPELLINGS]
    matches = {index: _match(samples, keys, sheet.column(index)) for index in columns}
    return {index: match for index, match in matches.items() if match.merit > 0}


def _spelling(name: str) -> str:
    """What is left of a name after R's make.names, a change of case, or Excel's numbers."""
    key = re.sub(r"[\W_]", ".", name.strip().casefold())
    key = re.sub(r"^x(?=[\d.])", "", key)
    return re.sub(r"^0*(\d+?)(?:\.0)?$", r"\1", key)


_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    _spelling,
    lambda name: _spelling(file_stem(name)),
)


def _match(samples: Sequence[str], keys: Sequence[Sequence[str]], cells: Sequence[str]) -> _Match:
    match = _Match([[] for _ in samples], 0)
    for looseness, (spell, spelt) in enumerate(zip(_SPELLINGS, keys, strict=True)):
        rows_of = defaultdict(list)
        for row, cell in enumerate(cells):
            if cell:
                rows_of[spell(cell)].append(row)
        # A spelling that two different samples share identifies neither.
        owners = Counter(key for key, _ in set(zip(spelt, samples, strict=True)))
        for position, key in enumerate(spelt):
            if not match.rows[position] and key in rows_of and owners[key] == 1:
                match.rows[position] = rows_of[key]
                match.merit += 1 - looseness / 100
        if all(match.rows):
            return match
    _match_barcodes(samples, cells, match)
    return match


def _match_barcodes(samples: Sequence[str], cells: Sequence[str], match: _Match) -> None:
    """Match TCGA barcodes of which one is the beginning of the other."""
    whole, begun = defaultdict(list), defaultdict(list)
    for row, cell in enumerate(cells):
        if words.BARCODE.match(cell):
            key = _spelling(cell)[:_LONGEST_BARCODE]
            whole[key].append(row)
            for length in range(_PATIENT_LENGTH, len(key) + 1):
                begun[key[:length]].append(row)
    for position, sample in enumerate(samples):
        if match.rows[position] or not words.BARCODE.match(sample):
            continue
        key = _spelling(sample)[:_LONGEST_BARCODE]
        for length in range(len(key), _PATIENT_LENGTH - 1, -1):
            if rows := (begun if length == len(key) else whole).get(key[:length]):
                match.rows[position] = rows
                # A column of patients would also claim samples that the sheet does not list.
                match.merit += 0.9 if length > _PATIENT_LENGTH else 0.01
                break


def _titles(sheet: Table) -> list[str]:
    return make_unique([sheet.title(index) for index in range(sheet.width)])


def _join_on_best(
    file: str, samples: Sequence[str], sheet: Table, matches: dict[int, _Match], record: Record
) -> Joined:
    titles = _titles(sheet)
    best = max(matches, key=lambda index: matches[index].merit)
    rows = matches[best].rows
    tied = [match for match in matches.values() if match.merit == matches[best].merit]
    certain = all(match.rows == rows for match in tied) or words.SAMPLE_ID.fullmatch(titles[best])
    record.choose(
        "sample_column",
        [titles[index] for index in matches],
        titles[best] if certain else None,
        sheet.file,
        "names the samples in several columns, which disagree",
    )
    _check_repeated_names(file, samples, sheet, best, rows)
    _report(samples, sheet.file, titles[best], sheet.column(best), rows, record)

    joined = Joined(sheet.file, {})
    for index, title in enumerate(titles):
        cells = sheet.column(index)
        if index == best and not words.PATIENT_ID.fullmatch(title):
            continue
        if not sheet.header[index] and not any(cells):
            continue
        joined.columns[title] = []
        for sample, found in zip(samples, rows, strict=True):
            said = {
                " ".join(cells[row].casefold().split()): cells[row]
                for row in found
                if not words.is_missing_label(cells[row])
            }
            if len(said) > 1:
                joined.conflicts.setdefault(title, f"{quoted(sample)} {listed([*said.values()])}")
            joined.columns[title].append(said.popitem()[1] if len(said) == 1 else "")
    if joined.conflicts:
        record.note(
            f"Where {sheet.file} has several rows for a name, what they disagree on was left "
            f"blank: {listed(list(joined.conflicts))}."
        )
    return joined


def _check_repeated_names(
    file: str, samples: Sequence[str], sheet: Table, column: int, rows: Sequence[Sequence[int]]
) -> None:
    """Replicates share a name. So does a mistyped sample, which leaves its own row unclaimed."""
    copies, n_rows = Counter(samples), dict(zip(samples, map(len, rows), strict=True))
    twins = [name for name in copies if 0 < n_rows[name] < copies[name]]
    claimed = {row for found in rows for row in found}
    spare = [name for row, name in enumerate(sheet.column(column)) if name and row not in claimed]
    if twins and spare and 2 * len(twins) < len(copies):
        raise InputError(
            f"{file} has several samples named {listed(twins)}, and none named {listed(spare)} "
            f"as in {sheet.file}. Correct the names, or if they are replicates, give each a row "
            f"in {sheet.file}."
        )


def _report(
    samples: Sequence[str],
    file: str,
    title: str,
    cells: Sequence[str],
    rows: Sequence[Sequence[int]],
    record: Record,
) -> None:
    pairs = [(name, cells[found[0]]) for name, found in zip(samples, rows, strict=True) if found]
    record.note(
        f"Matched {len(pairs):,} of {counted(len(samples), 'sample')} to {quoted(title)} in {file}."
    )
    if loose := [pair for pair in pairs if pair[0] != pair[1]]:
        record.note(
            f"Matched {counted(len(loose), 'name')} in spite of their spelling or length, "
            f"such as {quoted(loose[0][0])} to {quoted(loose[0][1])}."
        )
    normal = [
        name
        for name, cell in loose
        if len(cell) == _PATIENT_LENGTH
        and (barcode := words.BARCODE.match(name))
        and (barcode[1] or "").startswith("1")
    ]
    if normal:
        record.note(
            f"{file} lists patients, so normal tissue took its patient's entry: {listed(normal)}. "
            "Leave those samples out if the classes describe tumours."
        )
    if absent := [name for name, found in zip(samples, rows, strict=True) if not found]:
        record.note(f"Not listed in {file}: {listed(absent)}.")
