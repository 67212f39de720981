"""Build the human gene table that annotation uses offline. README.md has the commands."""

import argparse
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

TARGET = Path(__file__).resolve().parent.parent / "gnr_core/data/human_genes.parquet"

# Protein accessions and predicted transcripts would double the size, and no array is named by them.
TRANSCRIPT = re.compile(r"[A-Z]\d{5}|[A-Z]{2}\d{6}|N[MR]_\d+")
# These are UniProt's, though they look like GenBank's.
UNIPROT = re.compile(r"[OPQ]\d{5}")

SHARING_PREFIXES = ("entrez", "symbol", "ensembl.list.element", "accessions.list.element")

GENES = """
    SELECT _id, gene_id, symbol, gene_name
    FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' ORDER BY CAST(gene_id AS INTEGER)
"""
ALIASES = """
    SELECT _id, alias_symbol FROM alias JOIN gene_info USING (_id)
    WHERE alias_symbol != symbol ORDER BY 2
"""
# Evidence code ND marks the root term, which only says that nothing is known.
PROCESSES = """
    SELECT go_bp._id, term FROM go_bp JOIN go.go_term USING (go_id) WHERE evidence != 'ND'
    GROUP BY 1, 2 ORDER BY COUNT(*) DESC, term
"""


def by_gene(database: sqlite3.Connection, query: str, keys: list[int]) -> list[list[str]]:
    found = defaultdict(list)
    for key, value in database.execute(query):
        found[key].append(value)
    return [found[key] for key in keys]


def build(library: Path) -> pa.Table:
    with closing(sqlite3.connect(library / "org.Hs.eg.db/extdata/org.Hs.eg.sqlite")) as database:
        database.execute("ATTACH ? AS go", [str(library / "GO.db/extdata/GO.sqlite")])
        keys, entrez, symbols, names = map(list, zip(*database.execute(GENES), strict=True))
        locations = by_gene(database, "SELECT * FROM cytogenetic_locations", keys)
        accessions = by_gene(database, "SELECT DISTINCT * FROM accessions ORDER BY 2", keys)
        columns = {
            "entrez": entrez,
            "symbol": symbols,
            "name": names,
            "location": [", ".join(bands) for bands in locations],
            "aliases": by_gene(database, ALIASES, keys),
            "ensembl": by_gene(database, "SELECT * FROM ensembl ORDER BY 2", keys),
            "accessions": [
                [one for one in many if TRANSCRIPT.fullmatch(one) and not UNIPROT.fullmatch(one)]
                for many in accessions
            ],
            "processes": by_gene(database, PROCESSES, keys),
        }
        date = dict(database.execute("SELECT * FROM main.metadata"))["EGSOURCEDATE"]
    source = f"NCBI Gene {date[:4]} (built-in table)"
    return pa.table(columns, metadata={"source": source, "date": date})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="R's site-library folder")
    pq.write_table(
        build(parser.parse_args().library),
        TARGET,
        compression="zstd",
        compression_level=19,
        use_dictionary=["location", "processes.list.element"],
        column_encoding=dict.fromkeys(SHARING_PREFIXES, "DELTA_BYTE_ARRAY"),
    )
