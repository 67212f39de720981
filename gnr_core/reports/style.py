"""What all figures share: class colours, safe labels and the layout."""

import html
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colour-blind-safe set without black, then some of Paul Tol's muted set.
_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#DDCC77", "#AA4499",
    "#999933", "#44AA99", "#CC6677",
)  # fmt: skip
# Shapes tell classes apart where colours alone no longer can.
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x")
NEUTRAL = "#8A8F98"
ACCENT = "#1F8FAD"
SHARE = {"range": [-0.02, 1.03], "tickformat": ".0%", "zeroline": False}  # An axis.
ABOVE = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}  # A legend.


def class_markers(classes: Iterable[str]) -> dict[str, dict[str, str]]:
    """Each class's plotly marker, which depends only on the set of class names."""
    return {
        name: {"color": colour, "symbol": symbol}
        for name, colour, symbol in zip(sorted(classes), cycle(_COLOURS), cycle(_SYMBOLS))
    }


def accent(opacity: float) -> str:
    red, green, blue = bytes.fromhex(ACCENT[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def shortened(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def label(text: str, most: int = 200) -> str:
    """A user's text, shortened, in which plotly finds no tag, formula or template."""
    return (
        html.escape(shortened(text, most), quote=False)
        .replace("$", "&#36;")
        .replace("%{", "%&#123;")
    )


def named_axis(names: Iterable[str], most: int = 28, **more: Any) -> dict[str, Any]:
    """An axis with a name at each of 0, 1, 2..., so that no name is taken for a number or date."""
    ticks = [label(name, most) for name in names]
    return {"tickvals": list(range(len(ticks))), "ticktext": ticks, "zeroline": False, **more}


def guide(x: Any, y: Any) -> go.Scatter:
    line = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
    return go.Scatter(x=x, y=y, mode="lines", line=line, showlegend=False, hoverinfo="skip")


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    """Text and background colours are left to the page, which may be light or dark."""
    figure.update_layout(height=height, margin={"l": 8, "r": 8, "t": 28, "b": 8})
    figure.update_xaxes(automargin=True)
    figure.update_yaxes(automargin=True)
    return figure.update_layout(**layout)
