"""When two spellings name one class."""

import re
import unicodedata
from collections.abc import Collection

from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.phrases import first_few


def class_key(label: str) -> str:
    """The same text for labels that differ only in case, spaces, a final stop or a final `.0`."""
    text = "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
    # A column of whole numbers with a gap in it comes out of pandas as 1.0 and 2.0.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)


def class_among(name: str, classes: Collection[str]) -> str | None:
    """The class of exactly this name, or else the first that differs only in spelling."""
    if name in classes:
        return name
    key = class_key(name)
    return next((known for known in classes if class_key(known) == key), None)


def find_class(name: str, data: Dataset) -> str:
    """A class as the data spells it."""
    if (known := class_among(name, data.classes)) is not None:
        return known
    choices = first_few(list(data.classes), 20)
    raise InputError(f"{data.source} has no class named '{name}'. Choose from: {choices}.")
