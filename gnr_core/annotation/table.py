"""Looking genes up in the built-in table."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gnr_core.annotation.records import GeneRecord, Query, Scope
from gnr_core.data.gene_table import FILE

COLUMNS: dict[Scope, str] = {
    "symbol": "symbol",
    "alias": "aliases",
    "entrezgene": "entrez",
    "ensembl.gene": "ensembl",
    "refseq": "accessions",
    "accession": "accessions",
}


@cache
def _genes() -> pa.Table:
    return pq.ParquetFile(FILE).read()


@cache
def _index(column: str) -> pa.Table:
    """Every identifier of a column in upper case, beside its gene's row."""
    cells = _genes()[column]
    if pa.types.is_list(cells.type):
        terms, rows = pc.list_flatten(cells), pc.list_parent_indices(cells)
    else:
        terms, rows = cells, pa.array(range(len(cells)))
    return pa.table({"term": pc.utf8_upper(terms), "row": rows})


def _rows(terms: Collection[str], scope: Scope) -> dict[str, list[int]]:
    index = _index(COLUMNS[scope])
    wanted = pa.array([term.upper() for term in terms], pa.string())
    rows = defaultdict(list)
    for hit in index.filter(pc.is_in(index["term"], wanted)).to_pylist():
        rows[hit["term"]].append(hit["row"])
    return rows


def source() -> str:
    """Name the table's origin and year."""
    return str(_genes().schema.metadata[b"source"].decode())


def share_known(terms: Collection[str], scope: Scope) -> float:
    """Return the share of these distinct terms that stand for a human gene."""
    return len(_rows(terms, scope)) / len(terms)


def covers(query: Query) -> bool:
    """Tell whether the table holds this species and kind of identifier."""
    return query.species == "human" and query.scope in COLUMNS


def look_up(queries: Collection[Query]) -> dict[Query, tuple[GeneRecord, ...]]:
    """Return the genes of each query that has any."""
    covered = [query for query in queries if covers(query)]
    found = {}
    for scope in {query.scope for query in covered}:
        batch = [query for query in covered if query.scope == scope]
        rows = _rows([query.term for query in batch], scope)
        for query in batch:
            if hits := rows.get(query.term.upper()):
                found[query] = tuple(_record(row) for row in dict.fromkeys(hits))
    return found


def _record(row: int) -> GeneRecord:
    (gene,) = _genes().slice(row, 1).to_pylist()
    return GeneRecord(
        symbol=gene["symbol"],
        name=gene["name"],
        location=gene["location"],
        processes=tuple(gene["processes"]),
        entrez=gene["entrez"],
        ensembl=next(iter(gene["ensembl"]), ""),
        source=source(),
    )
