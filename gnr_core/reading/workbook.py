"""Excel and OpenDocument workbooks, as lines of text."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

from python_calamine import SheetVisibleEnum, load_workbook

from gnr_core.errors import InputError
from gnr_core.phrases import quoted
from gnr_core.reading import limits
from gnr_core.reading.options import Upload
from gnr_core.reading.record import Record
from gnr_core.reading.table import UNIT

# A worksheet with this many times the numbers of any other is the matrix.
_DOMINANT = 5
# Calamine holds the whole used range, empty cells too, at several times a number's size.
MAX_CELLS = 50_000_000

Grid = Sequence[Sequence[Any]]


def worksheet_text(file: Upload, record: Record, option: str) -> str:
    _check_size(file)
    with load_workbook(io.BytesIO(file.content)) as book:
        wanted = getattr(record.options, option)
        grids: dict[str, Grid] = {
            sheet.name: grid
            for sheet in book.sheets_metadata
            if (sheet.visible == SheetVisibleEnum.Visible or sheet.name == wanted)
            and (
                grid := book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
            )
        }
    if not grids:
        raise InputError(f"{file.name} is empty. Choose the file that holds the table.")
    name = next(iter(grids))
    if len(grids) > 1:
        if option in record.decisions:
            raise InputError(f"{file.name} has several worksheets. Take it out of its archive.")
        guess = _guess(grids, for_matrix=option == "part")
        name = record.choose(option, list(grids), guess, file.name, "has several worksheets")
        record.note(f"Read worksheet {quoted(name)} of {file.name}.")
    return "\n".join(UNIT.join(map(_text, row)) for row in grids[name])


def _guess(grids: dict[str, Grid], *, for_matrix: bool) -> str | None:
    numbers = {
        name: sum(type(cell) in (int, float) for row in grid for cell in row)
        for name, grid in grids.items()
    }
    first, second, *_ = sorted(numbers, key=numbers.__getitem__, reverse=True)
    matrix = first if numbers[first] > _DOMINANT * numbers[second] else None
    if for_matrix and matrix is not None:
        return matrix
    # A cover page or a page of notes is one column of text.
    tables = [name for name, grid in grids.items() if len(grid[0]) > 1 and len(grid) > 2]
    if len(tables) > 1:
        tables = [name for name in tables if name != matrix]
    return tables[0] if len(tables) == 1 else None


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell).replace("\n", " ").replace("\r", "")


def _check_size(file: Upload) -> None:
    if not file.content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        limits.check_bytes(file.name, sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as part:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d+)"', part.read(4096))
            if extent is not None:
                n_columns = sum(26**i * (c - 64) for i, c in enumerate(reversed(extent[1])))
                if n_columns * int(extent[2]) > MAX_CELLS:
                    raise InputError(
                        f"{file.name} has a worksheet of more than {MAX_CELLS:,} cells. Delete "
                        "any stray cells far from the table, or save it as CSV."
                    )
