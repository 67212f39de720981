"""The GNR paper's table and plot: the search score of every size, over its runs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import stdtrit

from gnr_core.config.catalogue import FITNESSES
from gnr_core.reports.style import ACCENT, NEUTRAL, accent, styled
from gnr_core.result import Result
from gnr_core.search.runs import Run

HEADINGS = {
    "size": "Genes",
    "runs": "Runs",
    "best": "Best",
    "average": "Average",
    "interval_low": "95% from",
    "interval_high": "95% to",
    "worst": "Worst run",
    "worst_generation": "Worst generation",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "panel": "Panel",
}
SCORES = tuple(name for name in HEADINGS if name not in ("size", "runs", "panel"))
CAVEAT = (
    "These are search scores, measured on the samples that chose the genes, and not what to "
    "expect of new ones. The interval of the average shows only how much runs differ."
)


def has_sizes(result: Result) -> bool:
    """Whether several sizes were asked for and searched."""
    return len(result.settings.sizes) > 1 and len({run.size for run in result.runs}) > 1


def sizes_table(result: Result) -> pd.DataFrame:
    """One row for each size, with the columns of `HEADINGS`. Scores are fractions.

    Precision, recall and F1 belong to the row's panel, the one with the best fitness. The authors'
    script calls the lowest score of any generation "worst"; that is `worst_generation`, which is
    left out where the fitness is no error rate.
    """
    by_size: dict[int, list[Run]] = {}
    for run in result.runs:
        by_size.setdefault(run.size, []).append(run)
    table = pd.DataFrame(_row(runs) for _, runs in sorted(by_size.items()))
    counts_errors = (
        FITNESSES[result.settings.fitness].leave_one_out and not result.settings.size_weight
    )
    if result.runs[0].f1 is None:  # Only a classifier's own calls have these.
        table = table.drop(columns=["precision", "recall", "f1"])
    return table if counts_errors else table.drop(columns="worst_generation")


def readable_sizes(table: pd.DataFrame) -> pd.DataFrame:
    """The table as text, with headings."""
    text, style = table.astype(str), ".2%" if "f1" in table else ".3f"
    for name in table.columns.intersection(SCORES):
        text[name] = ["" if np.isnan(score) else format(score, style) for score in table[name]]
    return text.rename(columns=HEADINGS)


def _row(runs: Sequence[Run]) -> dict[str, object]:
    scores = [run.search_score for run in runs]
    reported = min(runs, key=lambda run: run.fitness)
    low, high = t_interval(scores)
    return {
        "size": reported.size,
        "runs": len(runs),
        "best": max(scores),
        "average": float(np.mean(scores)),
        "interval_low": low,
        "interval_high": high,
        "worst": min(scores),
        "worst_generation": 1 - max(g.generation_fitness for run in runs for g in run.history),
        "precision": reported.precision,
        "recall": reported.search_score,
        "f1": reported.f1,
        "panel": "; ".join(reported.panel),
    }


def t_interval(scores: Sequence[float]) -> tuple[float, float]:
    """The 95% t interval of the mean, kept between 0 and 1. One score has none."""
    if len(scores) < 2:
        return np.nan, np.nan
    reach = stdtrit(len(scores) - 1, 0.975) * np.std(scores, ddof=1) / np.sqrt(len(scores))
    low, high = np.clip(np.mean(scores) + np.array([-reach, reach]), 0, 1)
    return float(low), float(high)


def sizes_figure(table: pd.DataFrame) -> go.Figure:
    sizes = table["size"].tolist()
    band = go.Scatter(
        name="95% interval of the average",
        x=sizes + sizes[::-1],
        y=[*table["interval_high"], *table["interval_low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor=accent(0.22),
        hoverinfo="skip",
    )
    lines = {
        "best": {"color": NEUTRAL, "width": 2},
        "average": {"color": ACCENT, "width": 3},
        "worst": {"color": NEUTRAL, "width": 2, "dash": "dot"},
    }
    traces = [
        go.Scatter(name=HEADINGS[name], x=sizes, y=table[name], mode="lines+markers", line=line)
        for name, line in lines.items()
    ]
    return styled(
        go.Figure([*traces, band]),
        380,
        hovermode="x unified",
        xaxis={"title": "Genes in the panel", "dtick": 1 if sizes[-1] - sizes[0] < 30 else None},
        yaxis={"title": "Search score", "tickformat": ".1%" if "f1" in table else None},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
