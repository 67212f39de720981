"""What to predict, and beyond what."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import streamlit as st

from gnr_core.config.catalogue import OUTCOMES, RANGES, OutcomeKind
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.outcomes.survival import PER_YEAR, usual_horizon
from gnr_core.reading import Reading
from gnr_core.reading.endpoints import FollowUp, read_endpoint
from gnr_ui.server.session import remembered_several
from gnr_ui.server.visitors import Visitor
from gnr_ui.views.data.files import GENES_OFFERED, change_decisions
from gnr_ui.widgets.controls import words_for
from gnr_ui.widgets.display import plain

ABOUT_CLASSES = ("labels_from", "label_column")
_MOST_EVENT_VALUES = 6
_WIDTH = 200


def choose_kind(visitor: Visitor) -> None:
    def change() -> None:
        visitor.study = visitor.study.with_outcome(st.session_state[key])

    key = f"kind_{visitor.study.edition}"
    label, hint = words_for("outcome")
    st.radio(
        label,
        list(OUTCOMES),
        list(OUTCOMES).index(visitor.study.kind),
        lambda kind: OUTCOMES[kind].capitalize(),
        key=key,
        help=hint,
        on_change=change,
        horizontal=True,
    )


def choose_outcome(visitor: Visitor, reading: Reading) -> None:
    study, data = visitor.study, reading.dataset
    if study.asked_kind or not data.classes or study.offer.endpoints or study.offer.measurements:
        choose_kind(visitor)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _CONTROLS[study.kind](visitor, reading)
    if study.events_as_classes:
        st.warning(
            f"{plain(data.label_column or '')} tells whether an event happened during follow-up. "
            "As classes, a patient who left after a month counts like one who was well for years. "
            "Choose Survival, or another class column.",
            icon=":material/warning:",
        )
    chosen = visitor.study_choices().get("covariates", ())
    if names := [*dict.fromkeys([*study.offer.covariates, *chosen])]:
        (label, hint), key = words_for("covariates"), study.key("covariates")
        remembered_several(label, key, (), names, help=hint, width=3 * _WIDTH + 32)


def _choose_classes(visitor: Visitor, reading: Reading) -> None:
    change_decisions(visitor, [d for d in reading.decisions if d.option in ABOUT_CLASSES])


def _choose_measurement(visitor: Visitor, reading: Reading) -> None:
    study = visitor.study
    _box(
        visitor,
        "measurement",
        [*study.offer.measurements, *_among_genes(reading.dataset)],
        study.columns.get("measurement"),
        lambda name: _ask(visitor, "continuous", measurement=name),
        typed=True,
    )


def _choose_follow_up(visitor: Visitor, reading: Reading) -> None:
    study, data, ask = visitor.study, reading.dataset, partial(_ask, visitor, "survival")
    time, event = study.columns.get("time"), study.columns.get("event")
    follow_up, value = None, visitor.study_choices().get("event_value")
    with suppress(InputError):  # The study check tells of it.
        follow_up = read_endpoint(
            data.sheet, time=time, event=event, event_value=value, samples=data.samples, source=""
        )
        time, event, value = follow_up.time_column, follow_up.event_column, follow_up.event_value

    pairs = {each.title: {"time": each.time, "event": each.event} for each in study.offer.endpoints}
    if len(pairs) > 1:
        title = next((t for t in pairs if pairs[t] == {"time": time, "event": event}), None)
        _box(visitor, "endpoint", list(pairs), title, lambda title: ask(**pairs[title]))
    names = [*data.sheet, *(() if pairs else _among_genes(data))]
    _box(visitor, "time", names, time, lambda name: ask(time=name, event=event), typed=not pairs)
    _box(visitor, "event", names, event, lambda name: ask(time=time, event=name), typed=not pairs)
    if event and event in data.sheet:
        _choose_event_value(visitor, data, event, value)
    if follow_up and follow_up.event.any():
        _choose_horizon(visitor, follow_up)


def _choose_event_value(visitor: Visitor, data: Dataset, event: str, value: str | None) -> None:
    if len(cells := sorted(set(data.sheet[event]) - {""})) <= _MOST_EVENT_VALUES:
        _box(visitor, "event_value", cells, value or None, partial(visitor.choose, "event_value"))


def _choose_horizon(visitor: Visitor, follow_up: FollowUp) -> None:
    """In years where follow-up lasts that long, whatever the sheet counts in."""
    known = ~np.isnan(follow_up.time)
    time, unit = follow_up.time[known], follow_up.unit
    usual = usual_horizon(time, follow_up.event[known], unit)
    per, unit = (PER_YEAR[unit], "years") if usual >= PER_YEAR.get(unit, np.inf) else (1.0, unit)
    horizon = visitor.study_choices().get("horizon", usual)
    (label, hint), key = words_for("horizon"), f"horizon_{visitor.study.edition}_{horizon}"
    low, high = RANGES["horizon"]
    st.number_input(
        f"{label} ({unit})" if unit else label,
        min_value=0.0,
        max_value=high / per,
        value=horizon / per,
        step=1.0,
        format="%g",
        key=key,
        help=hint,
        on_change=lambda: visitor.choose(
            "horizon", wanted if (wanted := st.session_state[key] * per) >= low else None
        ),
        width=140,
    )


def _among_genes(data: Dataset) -> list[str]:
    """An outcome in the matrix, under a name that the reader does not know, passes for a gene."""
    return [*data.genes[:GENES_OFFERED], *data.genes[-GENES_OFFERED:]]


def _ask(visitor: Visitor, kind: OutcomeKind, **columns: str | None) -> None:
    visitor.study = visitor.study.with_outcome(kind, **columns)


def _box(
    visitor: Visitor,
    option: str,
    choices: Sequence[str],
    chosen: str | None,
    change: Callable[[str], None],
    *,
    typed: bool = False,
) -> None:
    (label, hint), key = words_for(option), f"{option}_{visitor.study.edition}_{chosen}"
    choices = [*dict.fromkeys([*choices, *filter(None, [chosen])])]
    st.selectbox(
        label,
        choices,
        choices.index(chosen) if chosen else None,
        key=key,
        help=hint,
        on_change=lambda: change(st.session_state[key]),
        accept_new_options=typed,
        width=_WIDTH,
    )


_CONTROLS: dict[OutcomeKind, Callable[[Visitor, Reading], None]] = {
    "classes": _choose_classes,
    "survival": _choose_follow_up,
    "continuous": _choose_measurement,
}
