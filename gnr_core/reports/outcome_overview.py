"""A first look at the outcome, which needs no genes."""

from collections.abc import Callable, Mapping
from functools import partial, singledispatch
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from gnr_core.arrays import Ints
from gnr_core.data.dataset import Dataset
from gnr_core.outcomes import AnyOutcome, Continuous, Survival
from gnr_core.outcomes.censored import kaplan_meier
from gnr_core.outcomes.record import OutcomeRecord
from gnr_core.outcomes.survival import PER_YEAR, span
from gnr_core.reports.style import ACCENT, NEUTRAL, class_markers, label, named_axis, styled

HEIGHT = 360
_MOST_CLASSES = 30  # More than this, and the class column is surely the wrong one.
_UNLABELLED = "(no class)"


class OutcomeView(NamedTuple):
    """`groups` stand in for the samples' classes, to colour them by."""

    title: str
    figure: Callable[[], go.Figure]
    counts: Mapping[str, str]
    caption: str = ""
    groups: tuple[str, ...] = ()


def class_view(data: Dataset) -> OutcomeView:
    counts = {"Classes": f"{len(data.classes):,}"} if data.classes else {}
    return OutcomeView("Samples in each class", partial(class_figure, data), counts)


@singledispatch
def outcome_view(outcome: AnyOutcome, record: OutcomeRecord, data: Dataset) -> OutcomeView:
    return class_view(data)


@outcome_view.register
def _survival_view(outcome: Survival, record: OutcomeRecord, data: Dataset) -> OutcomeView:
    event_free = float(kaplan_meier(outcome.time, outcome.event).at(outcome.horizon))
    return OutcomeView(
        record.title,
        partial(_survival_figure, outcome, record.unit),
        {
            "Events": f"{outcome.event.sum():,}",
            "Longest follow-up": span(float(outcome.time.max()), record.unit),
        },
        f"The Kaplan-Meier curve of everyone: {event_free:.0%} are event-free at "
        f"{span(outcome.horizon, record.unit)}. A tick is a patient whose follow-up ended.",
        tuple(np.where(outcome.event, "With the event", "No event").tolist()),
    )


@outcome_view.register
def _measurement_view(outcome: Continuous, record: OutcomeRecord, data: Dataset) -> OutcomeView:
    median = float(np.median(outcome.numbers))
    halves = np.where(outcome.numbers > median, "Over the median", "At or under the median")
    return OutcomeView(
        record.title,
        partial(_histogram, outcome, record.title),
        {"Median measurement": f"{median:,.4g}"},
        "How many samples have each value.",
        tuple(halves.tolist()),
    )


def _survival_figure(outcome: Survival, unit: str) -> go.Figure:
    curve, ended = kaplan_meier(outcome.time, outcome.event), outcome.time[~outcome.event]
    in_years = outcome.time.max() >= 2 * PER_YEAR.get(unit, np.inf)
    per, unit = (PER_YEAR[unit], "years") if in_years else (1.0, unit)
    steps = go.Scatter(
        x=np.append(0, curve.times / per),
        y=np.append(1, curve.survival),
        mode="lines",
        line={"shape": "hv", "color": ACCENT},
        hoverinfo="x+y",
    )
    tick = {"symbol": "line-ns-open", "color": ACCENT, "size": 7}
    ticks = go.Scatter(
        x=ended / per, y=curve.at(ended), mode="markers", marker=tick, hoverinfo="skip"
    )
    figure = go.Figure([steps, ticks])
    figure.add_vline(outcome.horizon / per, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    return styled(
        figure,
        HEIGHT,
        xaxis={"title": unit.capitalize() or "Time", "rangemode": "nonnegative"},
        yaxis={"title": "Event-free", "range": [0, 1.03], "tickformat": ".0%"},
        showlegend=False,
    )


def _histogram(outcome: Continuous, title: str) -> go.Figure:
    bars = go.Histogram(x=outcome.numbers, marker_color=ACCENT, name="")
    axes = {"xaxis": {"title": label(title, 40)}, "yaxis": {"title": "Samples"}}
    return styled(go.Figure(bars), HEIGHT, bargap=0.05, **axes)


def class_figure(data: Dataset) -> go.Figure:
    groups = sample_groups(data)
    counts = [len(rows) for _, rows, _ in groups]
    bars = go.Bar(
        x=counts,
        y=list(range(len(groups))),
        orientation="h",
        marker_color=[marker["color"] for _, _, marker in groups],
        text=counts,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        width=0.6,
    )
    return styled(
        go.Figure(bars),
        max(HEIGHT, 20 * len(groups)),
        xaxis={"title": "Samples", "range": [0, 1.15 * max(counts)]},
        yaxis=named_axis((name for name, _, _ in groups), autorange="reversed"),
    )


def sample_groups(data: Dataset) -> list[tuple[str, Ints, dict[str, str]]]:
    """The name, rows and marker of each class, and then of the samples that are left."""
    markers = list(class_markers(data.classes).items())
    groups = [(name, np.flatnonzero(data.y == name), m) for name, m in markers[:_MOST_CLASSES]]
    drawn = {name for name, _, _ in groups}
    rest = np.flatnonzero([name not in drawn for name in data.labels])
    if len(rest):
        name = "(others)" if markers[_MOST_CLASSES:] else _UNLABELLED
        groups.append((name, rest, {"color": NEUTRAL, "symbol": "circle-open"}))
    return groups
