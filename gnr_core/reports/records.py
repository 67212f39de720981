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
        fields = asdict(struct)
        if metric := fields.pop("metric", None):
            fields.pop("balanced_accuracy", None)  # The metric's value again, or nothing.
            heading = re.sub(r"\W", "_", unicodedata.normalize("NFKC", metric.name).lower())
            keys = {name: fields[name] for name in ("name", "title", "size") if name in fields}
            fields = keys | {heading: metric.value, "interval": metric.interval} | fields
        rows.append({})
        for name, value in fields.items():
            if name.endswith("interval"):
                low, high = value or (None, None)
                rows[-1] |= {f"{name}_low": low, f"{name}_high": high}
            elif name not in without:
                rows[-1][name] = value
    return pd.DataFrame(rows)


def cross(corner: str, rows: Any, prefix: str, columns: Any, counts: Any) -> pd.DataFrame:
    table = pd.DataFrame(counts, list(rows), [prefix + name for name in columns])
    return table.reset_index(names=corner)
