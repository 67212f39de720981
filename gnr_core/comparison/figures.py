"""A comparison's box plots and mean convergence curves."""

from itertools import cycle

import plotly.graph_objects as go

from gnr_core.comparison.measures import MEASURES, score_scale, title_of
from gnr_core.comparison.outcome import Comparison
from gnr_core.comparison.tables import curves_table
from gnr_core.reports.style import ACCENT, NEUTRAL, class_markers, label, named_axis, styled

_DASHES = ("solid", "dash", "dot")


def box_figure(comparison: Comparison, name: str) -> go.Figure:
    """A box for each method that has the measure, with every run or fold as a point."""
    measure = MEASURES[name]
    entries = [entry for entry in comparison.methods if measure.values(entry)]
    boxes = [
        go.Box(
            x=list(measure.values(entry)),
            y0=position,
            orientation="h",
            name=label(entry.name),
            boxpoints="all",
            pointpos=0,
            jitter=0.5,
            hoveron="points",
            hoverinfo="x",
            marker={"color": NEUTRAL if position else ACCENT, "size": 5, "opacity": 0.7},
            line={"width": 1.5},
        )
        for position, entry in enumerate(entries)
    ]
    names = [entry.name for entry in entries]
    if name == "search_score" and len({score_scale(entry.settings) for entry in entries}) > 1:
        names = [f"{entry.name} ({score_scale(entry.settings).lower()})" for entry in entries]
    axis: dict[str, object] = {"rangemode": "tozero"}
    if name != "size" and not comparison.in_percent:
        axis = {"tickformat": ".3~f"}
    elif name != "size":
        axis = {"tickformat": ".1%", "autorangeoptions": {"clipmin": -0.02, "clipmax": 1.02}}
    return styled(
        go.Figure(boxes),
        110 + 34 * len(entries),
        showlegend=False,
        xaxis={"title": title_of(name, comparison), "showgrid": True, **axis},
        yaxis=named_axis(names, 64, range=[len(entries) - 0.5, -0.5], showgrid=False),
    )


def curve_figures(comparison: Comparison) -> dict[str, go.Figure]:
    """A figure for each fitness, by its name, since different ones must not share an axis."""
    table, figures = curves_table(comparison), {}
    markers = class_markers(table["method"].unique())
    for scale, rows in table.groupby("fitness_of", sort=False):
        lines = [
            go.Scatter(
                name=label(name),
                x=curve["evaluations"],
                y=curve["mean_fitness"],
                mode="lines" if len(curve) > 1 else "markers",
                line={
                    "color": markers[name]["color"],
                    "dash": dash,
                    "width": 3.5 if name == comparison.methods[0].name else 1.8,
                },
            )
            for (name, curve), dash in zip(rows.groupby("method", sort=False), cycle(_DASHES))
        ]
        figures[scale] = styled(
            go.Figure(lines),
            max(340, 80 + 21 * len(lines)),
            showlegend=True,
            xaxis={"title": "Evaluations", "range": [0, 1.02 * comparison.budget]},
            yaxis={
                "title": "Mean best fitness (lower is better)",
                "exponentformat": "none",
                "rangemode": "nonnegative",
            },
        )
    return figures
