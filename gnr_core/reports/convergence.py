"""How searches improve. Fitness is minimised, so `1 - fitness` is drawn, which rises."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.config.catalogue import FITNESSES
from gnr_core.config.settings import Settings
from gnr_core.reports.style import ACCENT, NEUTRAL, accent, label, styled
from gnr_core.tasks import Generation

Curve = Sequence[Generation]

_MOST_POINTS = 200
_MOST_FRAMES = 60
_FRAME_MILLISECONDS = 450


def score_name(settings: Settings) -> str:
    """What `1 - fitness` is called. It is never accuracy."""
    name = FITNESSES[settings.fitness].score_name
    return f"{name} with size penalty" if settings.size_weight else name


@dataclass(frozen=True, eq=False)
class Convergence:
    """
    Attributes
    ----------
    generations : (n_points,)
        Counted from 1. Long searches are thinned evenly.
    scores : (n_searches, n_points)
        The best so far. A search keeps its last value, so that the median cannot fall because a
        good search has ended.
    reached : (n_searches, n_points)
        False from the second point past a search's end.
    """

    generations: Ints
    scores: Floats
    reached: Bools

    @classmethod
    def of(cls, curves: Sequence[Curve], most_points: int = _MOST_POINTS) -> "Convergence":
        lengths = np.array([len(curve) for curve in curves])
        generations = np.unique(np.linspace(1, lengths.max(), most_points).round().astype(np.int64))
        steps = np.minimum(generations, lengths[:, None]) - 1
        fitness = [
            [curve[step].fitness for step in row]
            for curve, row in zip(curves, steps.tolist(), strict=True)
        ]
        previous = np.concatenate([[0], generations[:-1]])
        return cls(generations, 1 - np.array(fitness), previous < lengths[:, None])

    def traces(self, n_points: int | None = None) -> list[go.Scatter]:
        """The middle half of the searches, each search, and their median."""
        x, scores = self.generations[:n_points], self.scores[:, :n_points]
        low, median, high = np.percentile(scores, [25, 50, 75], axis=0)
        # One trace with gaps draws hundreds of searches as fast as one.
        each = np.where(self.reached[:, :n_points], scores, np.nan)
        each = np.pad(each, ((0, 0), (0, 1)), constant_values=np.nan)
        return [
            go.Scatter(
                name="Middle half",
                x=np.concatenate([x, x[::-1]]),
                y=np.concatenate([high, low[::-1]]),
                mode="none",
                fill="toself",
                fillcolor=accent(0.22),
                hoverinfo="skip",
            ),
            go.Scatter(
                name="Each search",
                x=np.tile(np.append(x, x[-1]), len(each)),
                y=each.ravel(),
                mode="lines",
                line={"color": NEUTRAL, "width": 1},
                opacity=0.8 if len(each) <= 20 else 0.4,
                hoverinfo="skip",
            ),
            go.Scatter(
                name="Median",
                x=x,
                y=median,
                mode="lines+markers",
                line={"color": ACCENT, "width": 3},
                marker={"size": 5 if len(x) <= 40 else 1},
                hovertemplate="Generation %{x}: %{y:.3f}<extra></extra>",
            ),
        ]


def convergence_figure(curves: Sequence[Curve], settings: Settings) -> go.Figure:
    if not curves:
        figure = _framed(go.Figure(), settings, 1, 360)
        figure.update_xaxes(showticklabels=False)
        figure.update_yaxes(showticklabels=False, showgrid=False, zeroline=False)
        return figure.add_annotation(
            text="No search has begun", showarrow=False, xref="paper", yref="paper", x=0.5, y=0.5
        )
    convergence = Convergence.of(curves)
    return _framed(go.Figure(convergence.traces()), settings, convergence.generations[-1], 360)


def replay_figure(curves: Sequence[Curve], settings: Settings) -> go.Figure:
    """The searches a generation at a time, animated by the browser."""
    convergence = Convergence.of(curves, _MOST_FRAMES)
    frames = []
    for point, generation in enumerate(convergence.generations):
        leader = curves[int(convergence.scores[:, point].argmax())]
        genes = label(", ".join(leader[:generation][-1].panel), 110)
        title = {"text": f"Best at generation {generation}: {genes}", "font": {"size": 15}}
        traces = convergence.traces(point + 1)
        frames.append(go.Frame(name=str(generation), data=traces, layout={"title": title}))

    low, high = convergence.scores.min(), convergence.scores.max()
    room = 0.06 * (high - low) or 0.01
    figure = go.Figure(frames[0].data, frames[0].layout, frames)
    buttons = [
        _animate("Play", None, _FRAME_MILLISECONDS),
        _animate("Pause", [None], 0),
    ]
    steps = [_animate(frame.name, [frame.name], 0) for frame in frames]
    return _framed(figure, settings, convergence.generations[-1], 500).update_layout(
        margin={"t": 70},
        yaxis_range=[low - room, high + room],
        updatemenus=[
            {
                "type": "buttons",
                "buttons": buttons,
                "direction": "left",
                "showactive": False,
                # Plotly turns a button pale under the pointer, so its text is dark in any theme.
                "bgcolor": "#DCEEF3",
                "font": {"color": "#10333D", "size": 14},
                "xanchor": "left",
                "x": 0,
                "y": -0.22,
            }
        ],
        sliders=[
            {"steps": steps, "x": 0.18, "len": 0.82, "y": -0.2, "currentvalue": {"visible": False}}
        ],
    )


def _animate(name: str, frames: Sequence[str | None] | None, milliseconds: int) -> dict[str, Any]:
    timing = {"frame": {"duration": milliseconds}, "transition": {"duration": 0}}
    options = {**timing, "mode": "immediate", "fromcurrent": True}
    return {"label": name, "method": "animate", "args": [frames, options]}


def _framed(figure: go.Figure, settings: Settings, last_generation: int, height: int) -> go.Figure:
    span = max(int(last_generation), 2)
    return styled(
        figure,
        height,
        xaxis={
            "title": "Generation",
            "range": [1 - 0.02 * span, 1.02 * span],
            "dtick": 1 if span <= 10 else None,
            "zeroline": False,
        },
        yaxis={"title": f"{score_name(settings)}, best so far"},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "reversed"},
    )
