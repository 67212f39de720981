"""A comparison as tables. Scores are fractions, except where a table is for reading."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from gnr_core.comparison.measures import fitness_scale, score_scale, title_of
from gnr_core.comparison.outcome import Comparison, Entry, RankSum

LEVEL = 0.05
_CURVE_POINTS = 200


def summary_table(comparison: Comparison) -> pd.DataFrame:
    """One row for each method: its held-out estimate, and the means of its runs."""
    return pd.DataFrame(map(_summary, comparison.methods))


def _summary(entry: Entry) -> dict[str, object]:
    held_out, runs = entry.held_out, entry.runs
    low, high = held_out.metric.interval if held_out else (np.nan, np.nan)
    return {
        "method": entry.name,
        "held_out": held_out.metric.value if held_out else np.nan,
        "held_out_low": low,
        "held_out_high": high,
        "search_score": _mean([run.search_score for run in runs]),
        "search_score_on": score_scale(entry.settings) if runs else "",
        "size": _mean([run.size for run in runs] or (held_out.fold_sizes if held_out else ())),
        "evaluations": _mean([run.evaluations for run in runs]),
        "runs": len(runs),
        "fitness": _mean([run.fitness for run in runs]),
        "fitness_of": fitness_scale(entry.settings) if runs else "",
    }


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if values else np.nan


def runs_table(comparison: Comparison) -> pd.DataFrame:
    rows = [
        (e.name, n, run.search_score, run.fitness, run.size, run.evaluations, "; ".join(run.panel))
        for e in comparison.methods
        for n, run in enumerate(e.runs, 1)
    ]
    names = ["method", "run", "search_score", "fitness", "size", "evaluations", "panel"]
    return pd.DataFrame(rows, columns=names)


def folds_table(comparison: Comparison) -> pd.DataFrame:
    rows = [
        (entry.name, number, *fold)
        for entry in comparison.methods
        if (held_out := entry.held_out)
        for number, fold in enumerate(
            zip(held_out.fold_scores, held_out.fold_sizes, strict=True), 1
        )
    ]
    score = comparison.metric.name.replace(" ", "_") if comparison.metric else "score"
    return pd.DataFrame(rows, columns=["method", "fold", score, "size"])


def curves_table(comparison: Comparison) -> pd.DataFrame:
    """Each search method's mean best fitness, from when all its runs have ended a generation.

    A run that has ended keeps its last value.
    """
    grid = np.linspace(0, comparison.budget, _CURVE_POINTS + 1).round().astype(np.int64)
    rows = []
    for entry in comparison.methods:
        if entry.settings.algorithm == "none":
            continue
        start = max(run.curve[0][0] for run in entry.runs)
        points = np.unique(np.append(grid[grid > start], start))
        curves = (np.array(run.curve).T for run in entry.runs)
        mean = np.mean([best[at.searchsorted(points, "right") - 1] for at, best in curves], axis=0)
        scale = fitness_scale(entry.settings)
        rows += [(entry.name, scale, *pair) for pair in zip(points, mean, strict=True)]
    return pd.DataFrame(rows, columns=["method", "fitness_of", "evaluations", "mean_fitness"])


def tests_table(comparison: Comparison) -> pd.DataFrame:
    reference = comparison.methods[0].name
    rows = [
        (t.measure, reference, t.method, t.superiority, t.p, t.p_holm, t.independent, finding(t))
        for t in comparison.tests
    ]
    names = ["measure", "reference", "method", "superiority", "p", "p_holm", "independent"]
    return pd.DataFrame(rows, columns=[*names, "finding"])


def finding(test: RankSum) -> str:
    if test.p_holm >= LEVEL:
        return "No difference shown"
    side = "better" if test.superiority > 0.5 else "worse"
    return f"Reference {side}" if test.independent else f"Reference looks {side} (a guide only)"


TABLES: dict[str, Callable[[Comparison], pd.DataFrame]] = {
    "summary": summary_table,
    "tests": tests_table,
    "runs": runs_table,
    "folds": folds_table,
    "curves": curves_table,
}


def readable_summary(comparison: Comparison) -> pd.DataFrame:
    scale = ".1%" if comparison.in_percent else ".3f"

    def cell(value: float, text: str) -> str:
        return "" if np.isnan(value) else text

    def estimate(entry: Entry) -> str:
        if not entry.held_out:
            return ""
        metric = entry.held_out.metric
        figures = (metric.text(each, fine=True) for each in (metric.value, *metric.interval))
        return "{} ({} to {})".format(*figures)

    return pd.DataFrame(
        {
            "Method": row.method,
            f"{title_of('held_out', comparison)} (95%)": estimate(entry),
            "Search score": cell(
                row.search_score, f"{row.search_score:{scale}} ({row.search_score_on.lower()})"
            ),
            "Genes": f"{round(row.size, 1):,g}",
            "Evaluations": cell(row.evaluations, f"{row.evaluations:,.0f}"),
        }
        for entry, row in zip(
            comparison.methods, summary_table(comparison).itertuples(), strict=True
        )
    )


def readable_tests(comparison: Comparison) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Measure": title_of(test.measure, comparison),
            "Against": test.method,
            "Reference wins": f"{test.superiority:.0%}",
            "p": f"{test.p:.2g}",
            "p (Holm)": f"{test.p_holm:.2g}",
            "Finding": finding(test),
        }
        for test in comparison.tests
    )
