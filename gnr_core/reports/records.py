"""Parts of a result as tables of numbers."""

import re
import unicodedata
from typing import Any

import pandas as pd
from msgspec.structs import asdict


def records(structs: Any, *without: str) -> pd.DataFrame:
    """A row for each struct, with a metric under its own name and every interval in two columns."""
    rows: list[dict[str, object]] = []
    for struct in structs:
        rows.append({})
        for name, value in asdict(struct).items():
            if name == "metric":
                heading = re.sub(r"\W", "_", unicodedata.normalize("NFKC", value.name).lower())
                rows[-1][heading] = value.value
                rows[-1] |= _ends("interval", value.interval)
            elif name.endswith("interval"):
                rows[-1] |= _ends(name, value)
            elif name not in without:
                rows[-1][name] = value
    return pd.DataFrame(rows)


def _ends(name: str, interval: tuple[float, float] | None) -> dict[str, object]:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def cross(corner: str, rows: Any, prefix: str, columns: Any, counts: Any) -> pd.DataFrame:
    table = pd.DataFrame(counts, list(rows), [prefix + name for name in columns])
    return table.reset_index(names=corner)
