"""The built-in table of human genes. sample_data/build_gene_table.py makes it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

FILE = Path(__file__).with_name("human_genes.parquet")
_VERSION = re.compile(r"^(ENSG\d+)\.\d+$")


@cache
def official_symbols() -> frozenset[str]:
    """In upper case."""
    symbols = pq.ParquetFile(FILE).read(["symbol"])["symbol"]
    return frozenset(pc.utf8_upper(symbols).to_pylist())


@cache
def _symbols_by(column: str) -> dict[str, str | None]:
    """Each identifier in upper case, with its gene's symbol; None if several genes have it."""
    table = pq.ParquetFile(FILE).read(list({"symbol", column})).to_pydict()
    found: dict[str, str | None] = {}
    for symbol, cell in zip(table["symbol"], table[column], strict=True):
        for name in map(str.upper, cell if isinstance(cell, list) else [cell or ""]):
            found[name] = symbol if found.get(name, symbol) == symbol else None
    return found


def current_symbols(names: Sequence[str]) -> list[str | None]:
    """The human gene that each name stands for: by symbol, Ensembl or NCBI id, or a unique alias.

    An alias gives way to another of the names that means the same gene. Numbers count as NCBI ids
    only if they cannot be row numbers.
    """
    keys = [_VERSION.sub(r"\1", name.strip().upper()) for name in names]
    numbers = [int(key) for key in keys if key.isdecimal()]
    columns = ["symbol", *["ensembl"] * any(key.startswith("ENSG") for key in keys)]
    columns += ["entrez"] * (max(numbers, default=0) > max(65_000, 2 * len(numbers)))
    tables = list(map(_symbols_by, columns))
    sure = [next(filter(None, (table.get(key) for table in tables)), None) for key in keys]
    if all(sure):
        return sure
    aliases = [
        None if own else _symbols_by("aliases").get(k) for k, own in zip(keys, sure, strict=True)
    ]
    claims = Counter([*sure, *aliases])
    return [
        own or (alias if claims[alias] == 1 else None)
        for own, alias in zip(sure, aliases, strict=True)
    ]
