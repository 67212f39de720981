"""The built-in table of human genes. sample_data/build_gene_table.py makes it."""

from functools import cache
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

FILE = Path(__file__).with_name("human_genes.parquet")


@cache
def official_symbols() -> frozenset[str]:
    """In upper case."""
    symbols = pq.ParquetFile(FILE).read(["symbol"])["symbol"]
    return frozenset(pc.utf8_upper(symbols).to_pylist())
