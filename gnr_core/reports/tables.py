"""A result as tables of numbers, and the panel as files. Rates are fractions."""

from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import asdict

from gnr_core.annotation import Annotations, GeneAnnotation
from gnr_core.outcomes import HeldOut
from gnr_core.reports.effects import gene_effects, panel_values
from gnr_core.reports.protocol import has_sizes, sizes_table
from gnr_core.reports.spreadsheets import table_csv, tables_xlsx
from gnr_core.reports.study_check import study_checks
from gnr_core.reports.verdicts import LOOKS
from gnr_core.reports.wording import suggested_size
from gnr_core.result import Result


def panel_table(result: Result, annotations: Annotations) -> pd.DataFrame:
    """One row for each gene of the panel."""
    frequencies = result.stability.frequencies if result.stability else {}
    return pd.DataFrame(
        {
            "gene": gene.gene,
            "symbol": gene.symbol,
            "name": gene.name,
            "highest_in": effect.highest_in,
            "effect_class": effect.of_class,
            "effect_size": effect.size,
            "share_of_folds": frequencies.get(gene.gene, np.nan),
            "match": gene.match,
            "match_note": gene.note,
            "location": gene.location,
            "entrez": gene.entrez,
            "ensembl": gene.ensembl,
            "summary": gene.summary,
            "processes": "; ".join(gene.processes),
            "pathways": "; ".join(gene.pathways),
            "ncbi_url": gene.ncbi_url,
            "annotation_source": gene.source,
            "verdict": result.verdict_level,
        }
        for gene, effect in zip(annotations.genes, gene_effects(result), strict=True)
    )


def panel_csv(result: Result, annotations: Annotations) -> bytes:
    return table_csv(panel_table(result, annotations))


def panel_xlsx(result: Result, annotations: Annotations) -> bytes:
    """The panel on the first sheet, and the evidence on the others."""
    return tables_xlsx({"panel": panel_table(result, annotations), **evidence_tables(result)})


def panel_gmt(result: Result, annotations: Annotations) -> bytes:
    """One gene set, as the symbols that enrichment tools expect wherever they are sure."""
    genes = dict.fromkeys(map(_symbol, annotations.genes))
    about = f"Found in {result.cohort.source}. Verdict: {LOOKS[result.verdict_level].title}"
    cells = ("GNR_PANEL", about, *genes)
    return ("\t".join(map(_one_cell, cells)) + "\n").encode()


def panel_list(result: Result, annotations: Annotations) -> bytes:
    """The names that the matrix has, one on each line."""
    return "".join(f"{_one_cell(gene)}\n" for gene in result.panel).encode()


def _symbol(gene: GeneAnnotation) -> str:
    is_sure = gene.symbol and gene.match not in ("ambiguous", "inferred")
    return gene.symbol if is_sure else gene.gene


def _one_cell(text: str) -> str:
    return " ".join(text.split())


def evidence_tables(result: Result) -> dict[str, pd.DataFrame]:
    """Whatever evidence the result has, by a name that suits a file or a worksheet."""
    tables = {
        "verdict": pd.DataFrame([{"level": result.verdict_level, "text": result.verdict}]),
        "study_check": pd.DataFrame(
            {"topic": each.topic, "finding": each.text} for each in study_checks(result)
        ),
    }
    if held_out := result.held_out:
        names = [each.name for each in held_out.classes]
        nested = ("metric", "classes", "confusion", "calibration", "folds")
        tables["held_out"] = _records([held_out], *nested)
        tables["classes"] = _records(held_out.classes, "roc")
        tables["confusion"] = _cross("true_class", names, "called_", names, held_out.confusion)
        tables["calibration"] = _records(held_out.calibration)
        tables["fold_panels"] = pd.DataFrame(
            _place(held_out, index) | {"panel": "; ".join(fold.panel)}
            for index, fold in enumerate(held_out.folds)
        )
    if result.baselines:
        tables["baselines"] = _records(result.baselines).assign(
            held_out=["no" if each.doubt else "yes" for each in result.baselines]
        )
    if test := result.permutations:
        tables["permutations"] = pd.DataFrame(
            {
                "classes": ["real", *["shuffled"] * len(test.shuffled)],
                "test_statistic": [test.real, *test.shuffled],
            }
        )
    if stability := result.stability:
        shares = stability.frequencies.items()
        tables["stability"] = pd.DataFrame(shares, columns=["gene", "share_of_folds"])
        tables["substitutes"] = pd.DataFrame(
            {"replaces": gene, **asdict(each)}
            for gene, substitutes in stability.substitutes.items()
            for each in substitutes
        )
    if result.size_curve and suggested_size(result):
        tables["accuracy_by_size"] = _records(result.size_curve.points)
    if check := result.batches:
        tables["batches"] = _cross(
            "batch", check.batches, "n_", result.cohort.classes, check.counts
        )
    if has_sizes(result):
        tables["search_score_by_size"] = sizes_table(result)
    return {name: table for name, table in tables.items() if not table.empty}


def predictions_table(result: Result, held_out: HeldOut) -> pd.DataFrame:
    """Each sample's call in each repeat, by a panel that was found without it."""
    names, cohort = [each.name for each in held_out.classes], result.cohort
    return pd.DataFrame(
        {"sample": cohort.samples[sample], "class": cohort.labels[sample]}
        | _place(held_out, index)
        | {"predicted": names[int(result.model.decide(np.array(row)))]}
        | {f"p_{name}": p for name, p in zip(names, row, strict=True)}
        for index, fold in enumerate(held_out.folds)
        for sample, row in zip(fold.samples, fold.probabilities, strict=True)
    )


def values_table(result: Result) -> pd.DataFrame:
    """The numbers behind the pictures of the genes."""
    table = panel_values(result).reset_index(drop=True)
    table.insert(0, "class", result.cohort.labels, allow_duplicates=True)
    table.insert(0, "sample", result.cohort.samples, allow_duplicates=True)
    return table


def _place(held_out: HeldOut, index: int) -> dict[str, object]:
    return {"repeat": held_out.folds[index].repeat + 1, "fold": index % held_out.n_folds + 1}


def _records(structs: Any, *without: str) -> pd.DataFrame:
    """A row for each struct, with every interval in two columns."""
    rows: list[dict[str, object]] = []
    for struct in structs:
        rows.append({})
        for name, value in asdict(struct).items():
            if name.endswith("interval"):
                rows[-1] |= {f"{name}_low": value[0], f"{name}_high": value[1]}
            elif name not in without:
                rows[-1][name] = value
    return pd.DataFrame(rows)


def _cross(corner: str, rows: Any, prefix: str, columns: Any, counts: Any) -> pd.DataFrame:
    table = pd.DataFrame(counts, list(rows), [prefix + name for name in columns])
    return table.reset_index(names=corner)
