"""From a Table to a Matrix: which rows and columns are values, names, facts or summaries."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.errors import InputError
from gnr_core.phrases import counted, listed, quoted
from gnr_core.reading import limits
from gnr_core.reading import vocabulary as words
from gnr_core.reading.endpoint_headings import heading
from gnr_core.reading.endpoints import follow_up_columns
from gnr_core.reading.headers import settle_header
from gnr_core.reading.homonyms import gene_namesakes, sample_namesakes
from gnr_core.reading.measures import has_measure_row, keep_one_measure
from gnr_core.reading.names import file_stem, make_unique
from gnr_core.reading.numbers import Preview, find_notation, is_value, read_numbers
from gnr_core.reading.orientation import has_genes_in_rows
from gnr_core.reading.record import Record
from gnr_core.reading.table import Columns, Matrix, Table, spread

# A clinical table has numeric columns too, but more of text.
_MANY_TEXT_COLUMNS = 10
# What describes samples stands within this many places of either end of the genes.
_EDGE = 30
_ROWS_TO_COMPARE = 60


def to_matrix(table: Table, sheet: Table | None, record: Record) -> Matrix:
    table = settle_header(table, record)
    if not table.rows:
        raise InputError(
            f"{table.file} has a header but no rows. Choose the file that holds the values."
        )
    preview = Preview(table)
    if table.width < 2 or not preview.numbers[:, 1:].any():
        raise _not_a_matrix(table)
    layout = _Layout(table, preview, sheet, record)
    if has_genes_in_rows(table, preview, layout.text_columns, sheet, record):
        return layout.with_genes_in_rows()
    return layout.with_samples_in_rows()


class _Layout:
    def __init__(self, table: Table, preview: Preview, sheet: Table | None, record: Record) -> None:
        self.table, self.preview, self.record = table, preview, record
        # A row of classes puts text in every column, and says nothing of any.
        body = preview.numbers[:, 1:].any(axis=1)
        self.n_numbers = preview.numbers[body].sum(axis=0)
        self.n_texts = preview.texts[body].sum(axis=0)
        mostly_text = np.flatnonzero(self.n_texts > self.n_numbers).tolist()
        self.text_columns: list[int] = sorted({*mostly_text, *table.text_columns})
        unseen = np.flatnonzero(self.n_texts + self.n_numbers == 0).tolist()
        blank = {i for i in unseen if not table.header[i] and not any(table.column(i))}
        self.columns = [index for index in range(table.width) if index not in blank]
        self.label = (record.options.label_column or "").strip().casefold() or None
        # A laboratory value in the sheet may share its name with a gene, as ALB does.
        in_sheet = {name.casefold() for name in sheet.header} if sheet else set()
        self.facts = {name.strip().casefold() for name in record.options.facts} - in_sheet

    def with_samples_in_rows(self) -> Matrix:
        table, header = self.table, self.table.header
        described = [index for index in self.columns if header[index].casefold() == self.label]
        described += [index for index in self.columns[:3] if self._names_rows(index)]
        described += self._numeric_sample_names()
        outcomes = self._outcomes(header, table.column)
        described += outcomes
        worded = [index for index in self.columns if words.describes_samples(header[index])]
        namesakes = gene_namesakes(header, worded, self._certain(described), self._some_cells)
        described += self._without_namesakes(worded, namesakes, header, "genes")
        aside = sorted({*described, *self.text_columns})
        genes = _without(self.columns, aside)
        if not genes or _MANY_TEXT_COLUMNS <= len(self.text_columns) > len(genes):
            raise _not_a_matrix(table)

        name_column = self._name_column(aside, self._sample_name_column(_without(aside, outcomes)))
        names = None if name_column is None else table.column(name_column)
        rows, genes = self._without_unwanted(range(len(table.rows)), genes, names, name_column)
        self._check_text_columns(_without(aside, [*described, name_column]), genes, rows, names)

        kept = [
            index
            for index in aside
            if header[index] not in self.record.options.ignore
            and (index != name_column or words.PATIENT_ID.fullmatch(header[index]))
        ]
        facts = _named([table.title(i) for i in kept], [_take(table.column(i), rows) for i in kept])
        if numeric := [header[i] for i in kept if header[i] and i not in self.text_columns]:
            self.record.note(f"Numbers that describe samples are not genes: {listed(numeric)}.")
        return Matrix(
            file=table.file,
            values=self._values(rows, genes, names, transpose=False),
            samples=None if names is None else _take(names, rows),
            genes=_take(header, genes),
            facts=facts,
            class_column=table.class_column,
            ignored=self._ignored(names or ()),
        )

    def with_genes_in_rows(self) -> Matrix:
        table, header = self.table, self.table.header
        worded = [
            index
            for index in self.columns
            if words.GENE_FACT.fullmatch(header[index]) or words.GENE_ID.fullmatch(header[index])
        ]
        described = [index for index in self.columns[:3] if self._names_rows(index)]
        namesakes = sample_namesakes(header, worded, self._certain(described), self._some_cells)
        described += self._without_namesakes(worded, namesakes, header, "samples")
        aside = sorted({*described, *self.text_columns}) or self._numeric_names()
        name_column = self._name_column(aside, self._gene_name_column(aside))
        names = None if name_column is None else table.column(name_column)

        columns = _without(self.columns, aside)
        fact_rows = self._fact_rows(names, columns)
        rows = _without(range(len(table.rows)), fact_rows)
        ignored = self._ignored(_take(header, columns))
        rows, columns = self._without_unwanted(rows, columns, names, name_column)
        if has_measure_row(table):
            fact_rows = _without(fact_rows, [0])
        else:
            self._check_text_columns(
                _without(aside, [*described, name_column]), columns, rows, names
            )
        if others := [table.title(index) for index in aside if index != name_column]:
            self.record.note(
                f"Left out {counted(len(others), 'column')} of gene annotation: "
                f"{listed(list(dict.fromkeys(others)))}."
            )
        samples = keep_one_measure(table, columns, self.record)
        columns = list(samples)

        titles = [(names and names[row]) or f"line {table.lines[row]}" for row in fact_rows]
        facts = _named(
            [*table.facts, *titles],
            [
                _take(cells, columns)
                for cells in (*table.facts.values(), *map(table.row, fact_rows))
            ],
        )
        if titles:
            self.record.note(f"Rows that describe samples are not genes: {listed(titles)}.")
        unnamed = [file_stem(table.file)] if len(columns) == 1 else None
        return Matrix(
            file=table.file,
            values=self._values(rows, columns, names, transpose=True),
            samples=list(samples.values()) if any(samples.values()) else unnamed,
            genes=[""] * len(rows) if names is None else _take(names, rows),
            facts=facts,
            ignored=ignored,
        )

    def _outcomes(self, names: Sequence[str], cells: Callable[[int], list[str]]) -> list[int]:
        """The places of the facts that were named, and of times and events beside the genes."""
        places = range(len(names))
        near = {
            names[place]: place
            for place in (*places[:_EDGE], *places[-_EDGE:])
            if heading(names[place]).concerns_follow_up
        }
        paired = follow_up_columns({name: cells(place) for name, place in near.items()})
        # EFS is also a gene, so a bare abbreviation needs a partner that is named after it.
        kinds = [heading(name).kind for name in paired]
        found = [
            near[name]
            for name in paired
            if not (name.isalpha() and heading(name).is_abbreviation)
            or kinds.count(heading(name).kind) > 1
        ]
        named = [i for i in places if names[i].casefold() in self.facts] if self.facts else []
        return sorted({*found, *named})

    def _certain(self, described: Sequence[int]) -> set[int]:
        """The columns that hold no expression values, whatever their names mean."""
        blank = _without(range(self.table.width), self.columns)
        return {*described, *self.text_columns, *blank}

    @cached_property
    def _some_rows(self) -> list[list[str]]:
        rows, separator = self.table.rows, self.table.separator
        return [rows[row].split(separator) for row in spread(len(rows), _ROWS_TO_COMPARE)]

    def _some_cells(self, index: int) -> list[str]:
        return [row[index] for row in self._some_rows]

    def _without_namesakes(
        self, worded: Sequence[int], namesakes: Sequence[int], names: Sequence[str], kind: str
    ) -> list[int]:
        if namesakes:
            self.record.note(
                f"Read as {kind}, since their values are like their neighbours': "
                f"{listed(_take(names, namesakes))}. Choose to ignore any that is not one."
            )
        return _without(worded, namesakes)

    def _ignored(self, samples: Sequence[str]) -> list[int]:
        return [place for place, name in enumerate(samples) if name in self.record.options.ignore]

    def _names_rows(self, index: int) -> bool:
        """Whether a leading column holds identifiers or row numbers, to judge by its header."""
        name = self.table.header[index]
        if words.ANY_ID.fullmatch(name) or words.GENE_ID.fullmatch(name):
            return True
        if name == self.record.options.name_column:
            return True
        if index != self.columns[0] or not any(self.table.header):
            return False
        return not name or words.ROW_NAMES.fullmatch(name) is not None

    def _numeric_sample_names(self) -> list[int]:
        """Distinct whole numbers in the first column, under a word that no gene is written as."""
        first, second = [*self.columns, self.columns[0]][:2]
        header = self.table.header
        wordy = words.is_wordy(header[first]) and not any(map(words.is_wordy, header[second:][:20]))
        named = wordy and not words.is_mouse_symbol(header[second]) and self._distinct_whole(first)
        return [first] if named and first not in self.text_columns else []

    def _distinct_whole(self, index: int) -> bool:
        cells = self.table.column(index)
        return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)

    def _numeric_names(self) -> list[int]:
        """Genes need names, so take distinct whole numbers in the first column for them."""
        # PT-01 beside PT-02 is a sample, however much its counts resemble identifiers.
        first, *others = (re.sub(r"\d+", "0", self.table.header[i]) for i in self.columns)
        if first in others or not self._distinct_whole(self.columns[0]):
            return []
        title = quoted(self.table.title(self.columns[0]))
        self.record.note(f"The numbers in {title} were read as gene identifiers, not as a sample.")
        return self.columns[:1]

    def _gene_name_column(self, candidates: Sequence[int]) -> int | None:
        def rank(index: int) -> tuple[bool, bool]:
            fact = words.GENE_FACT.fullmatch(self.table.header[index]) is not None
            return fact, self._is_row_number(index)

        return min(candidates, key=rank, default=None)

    def _sample_name_column(self, candidates: Sequence[int]) -> int | None:
        ranks = {}
        for index in candidates:
            name, cells = self.table.header[index], self.table.column(index)
            if name.casefold() == self.label or name == self.table.class_column:
                continue
            distinct = len(set(cells)) == len(cells)
            if words.SAMPLE_ID.fullmatch(name) or words.ANY_ID.fullmatch(name):
                ranks[index] = 0 if distinct else 2
            elif self._is_row_number(index):
                ranks[index] = 4
            elif words.PATIENT_ID.fullmatch(name) and len(set(cells)) > min(2, len(cells) - 1):
                ranks[index] = 3
            elif not words.describes_samples(name) and 2 * len(set(cells)) > len(cells):
                ranks[index] = 1 if distinct else 3
        return min(ranks, key=ranks.__getitem__, default=None)

    def _is_row_number(self, index: int) -> bool:
        name = self.table.header[index]
        unnamed = not name or words.ROW_NAMES.fullmatch(name) is not None
        return unnamed and index not in self.text_columns

    def _name_column(self, candidates: Sequence[int], guess: int | None) -> int | None:
        table = self.table
        # Reversed, so that of two columns with one title the first is meant.
        offered = {table.title(index): index for index in reversed(candidates)}
        choices = list(dict.fromkeys(table.title(index) for index in candidates))
        if not choices and self.record.options.name_column is not None:
            choices, offered = [table.title(0)], {table.title(0): 0}
        given = self.record.given("name_column", choices, table.file)
        chosen = guess if given is None else offered[given]
        if choices:
            title = None if chosen is None else table.title(chosen)
            self.record.decide("name_column", title, choices)
        return chosen

    def _fact_rows(self, names: Sequence[str] | None, columns: Sequence[int]) -> list[int]:
        table, preview = self.table, self.preview
        n_rows = len(table.rows)
        edges = {*range(min(_EDGE, n_rows)), *range(max(n_rows - _EDGE, 0), n_rows)}
        found = set(table.text_rows)
        if names is not None:
            found.update(row for row, name in enumerate(names) if name.casefold() == self.label)
            found.update(self._outcomes(names, lambda row: _take(table.row(row), columns)))
        wordy = preview.texts[:, columns].any(axis=1) & ~preview.numbers[:, columns].any(axis=1)
        text_rows = {preview.rows[index] for index in np.flatnonzero(wordy)}
        if names is not None:
            worded = sorted(row for row in edges if words.describes_samples(names[row]))
            namesakes = gene_namesakes(
                names, worded, found | text_rows, lambda row: _take(table.row(row), columns)
            )
            found.update(self._without_namesakes(worded, namesakes, names, "genes"))
        # A row of text between two genes is a damaged gene, and is refused as one.
        for order in (range(n_rows), reversed(range(n_rows))):
            for row in order:
                if row not in text_rows and row not in found:
                    break
                found.add(row)
        return sorted(found)

    def _without_unwanted(
        self,
        rows: Sequence[int],
        columns: Sequence[int],
        names: Sequence[str] | None,
        name_column: int | None,
    ) -> tuple[list[int], list[int]]:
        """Drop summaries, and what the user asked to ignore."""
        table, ignored = self.table, set(self.record.options.ignore)
        names = names or [""] * len(table.rows)
        self.record.ignored |= ignored.intersection([*table.header, *names])
        present = [*_take(names, rows), *_take(table.header, columns)]
        if summaries := list(filter(words.SUMMARY.fullmatch, present)):
            self.record.note(f"Left out summaries that are no gene or sample: {listed(summaries)}.")
        if (
            rows
            and rows[0] == 0
            and not names[0]
            and any(names)
            and not self.preview.numbers[0].any()
        ):
            self.record.note(f"Left out line {table.lines[0]}, which has no name and no numbers.")
            rows = rows[1:]
        unwanted = ignored.union(summaries)
        return (
            [row for row in rows if names[row] not in unwanted],
            [i for i in columns if table.header[i] not in unwanted and i != name_column],
        )

    def _check_text_columns(
        self,
        suspects: Sequence[int],
        columns: Sequence[int],
        rows: Sequence[int],
        names: Sequence[str] | None,
    ) -> None:
        """Refuse a column of values that is largely text, rather than let it vanish."""
        table = self.table
        if not rows or not columns:
            raise _not_a_matrix(table)
        for index in _without(suspects, list(table.text_columns)):
            if table.header[index] in self.record.options.ignore or not self.n_numbers[index]:
                continue
            among_values = columns[0] < index < columns[-1]
            if among_values or 4 * self.n_numbers[index] >= self.n_texts[index]:
                cells = table.column(index)
                for row in rows:
                    if not is_value(cells[row]):
                        name = f" ({quoted(names[row])})" if names else ""
                        raise InputError(
                            f"{table.file}, column {quoted(table.title(index))} mixes numbers "
                            f"with text, such as {quoted(cells[row])} in line {table.lines[row]}"
                            f"{name}. Replace the text with numbers or NA, or leave the column "
                            "out.",
                            "ignore",
                        )

    def _values(
        self,
        rows: Sequence[int],
        columns: Sequence[int],
        names: Sequence[str] | None,
        *,
        transpose: bool,
    ) -> Floats:
        if not rows or not columns:
            raise _not_a_matrix(self.table)
        samples, genes = (columns, rows) if transpose else (rows, columns)
        limits.check_matrix(self.table.file, len(samples), len(genes))
        notation = find_notation(self.table, self.preview.of(rows, columns), self.record)
        return read_numbers(
            self.table, rows, columns, notation, self.record, row_names=names, transpose=transpose
        )


def _not_a_matrix(table: Table) -> InputError:
    return InputError(
        f"{table.file} holds no table of expression values; it starts with "
        f"{listed([table.title(i) for i in range(table.width)], 4)}. If it describes the samples, "
        "give it as the sample sheet beside the matrix.",
        "labels",
    )


def _without(positions: Sequence[int], unwanted: Sequence[int | None]) -> list[int]:
    drop = set(unwanted)
    return [position for position in positions if position not in drop]


def _take(cells: Sequence[str], positions: Sequence[int]) -> list[str]:
    return [cells[position] for position in positions]


def _named(titles: Sequence[str], columns: Sequence[list[str]]) -> Columns:
    return dict(zip(make_unique(titles), columns, strict=True))
