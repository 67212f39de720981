"""The built-in table of human genes. sample_data/build_gene_table.py makes it."""

from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FILE = Path(__file__).with_name("human_genes.parquet")


@cache
def known_names(column: str) -> frozenset[str]:
    """Every `symbol`, or all `aliases`, in upper case."""
    cells = pq.ParquetFile(FILE).read([column])[column]
    cells = pc.list_flatten(cells) if pa.types.is_list(cells.type) else cells
    return frozenset(pc.utf8_upper(cells).to_pylist())
