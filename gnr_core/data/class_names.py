"""When two spellings name one class."""

import re
import unicodedata


def class_key(label: str) -> str:
    """The same text for labels that differ only in case, spaces, a final stop or a final `.0`."""
    text = "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
    # A column of whole numbers with a gap in it comes out of pandas as 1.0 and 2.0.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text)
