"""Finding a column of the sample sheet."""

import re

from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError

_SUFFIX = r"[\W_]*(id|no|nr|number|name|code|barcode)?"
PATIENT = re.compile(
    rf"(bcr_|_)?(patient|subject|donor|individual|participant|animal){_SUFFIX}", re.I
)
BATCH = re.compile(rf"(\w+[\W_])?batch{_SUFFIX}", re.I)


def find_column(data: Dataset, name: str | None, usual: re.Pattern[str]) -> str | None:
    """The column as the sheet spells it. With no name given, the first that has a usual one."""
    if name is None:
        known = (column for column in data.sheet if column != data.label_column)
        return next((column for column in known if usual.fullmatch(column.strip())), None)
    if not name:
        return None
    for column in sorted(data.sheet, key=lambda column: column != name):
        if column.casefold() == name.strip().casefold():
            return column
    remedy = f"Choose from: {', '.join(list(data.sheet)[:20])}." if data.sheet else "Add one."
    raise InputError(f"The samples of {data.source} have no column named '{name}'. {remedy}")
