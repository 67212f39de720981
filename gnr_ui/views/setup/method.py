"""The Setup page's controls, built from the core's tables so that new methods appear unasked."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
import streamlit as st

from gnr_core.config.catalogue import (
    ALGORITHMS,
    CHOICES,
    DEFAULT_SIZE,
    METHODS,
    OPTIONAL,
    PRESETS,
    PROTOCOL,
    RANGES,
    STUDY_SWITCHES,
)
from gnr_core.config.lineup import offered, serving
from gnr_core.config.settings import Settings, count_or_genes
from gnr_core.errors import InputError
from gnr_core.execution.warm_up import start_warm_up
from gnr_ui.server.session import remembered
from gnr_ui.server.visitors import DATA_SETTINGS, Visitor
from gnr_ui.widgets.controls import words_for

# What 0 stands for, in a setting that may be left unset.
_UNSET = {"repeats": "automatic"}
_SIZINGS = {
    "one": "One size",
    "own": "The search finds its own",
    "auto": "Chosen by validation",
    "range": "A range of sizes",
    "protocol": "The GNR paper's full protocol (2 to 25, 30 runs)",
}
_RANGE = {"smallest": 2, "largest": 10}
_BASIC = ("size", "runs")
_METHOD = ("filter", "n_filtered", "algorithm", "fitness", "encoding", "refine")
_ALSO_ON_DATA = ("transform", "skip_controls")
_PER_ROW = 4


def choose_preset(visitor: Visitor) -> str:
    kind, covariates = visitor.study.kind, visitor.study_choices().get("covariates", ())
    titles = offered("presets", kind, bool(covariates))
    adapts = Settings(covariates=covariates).for_outcome(kind).regresses
    # What a paper's preset is for no longer holds once it is adapted.
    purposes = ["" if adapts and PRESETS[name].values else PRESETS[name].purpose for name in titles]
    preset: str = remembered(
        st.radio,
        "Method",
        "preset",
        Settings().preset,
        options=list(titles),
        format_func=titles.get,
        captions=purposes,
    )
    if adapts:
        st.caption("The papers' searches get a filter, a fitness and a model that suit this study.")
    start_warm_up(Settings.from_preset(preset, covariates=covariates).for_outcome(kind))
    return preset


class Form:
    """A preset and the visitor's changes to it. Each preset remembers its own, but those
    of the Data page hold for all.

    Only changes go to the core, which moves other values along with them, and the controls show
    the outcome.
    """

    def __init__(self, visitor: Visitor, preset: str) -> None:
        self._choices, self._prefix = visitor.choices, f"{preset}."
        self._study, of_study = visitor.study, visitor.study_choices()
        covariates = of_study.get("covariates", ())
        self._offered = CHOICES | {
            step: serving(step, self._study.kind, bool(covariates)) for step in METHODS
        }
        changes = {
            key.removeprefix(self._prefix): value
            for key, value in list(self._choices.items())
            if key.startswith(self._prefix)
        }
        # A step that was chosen for other data may not work with these.
        self._changes = {
            name: value
            for name, value in changes.items()
            if name not in METHODS or value in self._offered[name]
        } | of_study
        self._preset = preset
        own = Settings.from_preset(preset, covariates=covariates)
        self.settings = own.for_outcome(self._study.kind)
        with suppress(InputError):
            self.settings = self.settings_with({})

    def settings_with(self, study: dict[str, Any]) -> Settings:
        """The settings, with what the user says of their study. Raises `InputError`."""
        asked = Settings.from_preset(self._preset, **self._asked() | study)
        return asked.for_outcome(self._study.kind)

    def draw_basics(self) -> None:
        settings, shown = self.settings, {"options": list(_SIZINGS), "format_func": _SIZINGS.get}
        implied = "one" if settings.sizes else "own"
        sizing = remembered(st.selectbox, "Panel size", self._prefix + "sizing", implied, **shown)
        values = {"one": {"size": max(settings.sizes, default=DEFAULT_SIZE)}, "range": _RANGE}
        numbers = values.get(sizing, {}) | ({} if sizing == "protocol" else {"runs": settings.runs})
        self._grid(numbers, max(len(numbers), 1))
        if len(settings.sizes) > 1:
            st.caption(f"{settings.n_searches:,} searches for the panel, and more to validate it.")

    def draw_method(self) -> None:
        self._grid(self._in_use(_METHOD), 2)

    def draw_advanced(self) -> None:
        """Every other setting that has an effect or has been changed."""
        values = msgspec.structs.asdict(self.settings)
        switches = [name for name, value in values.items() if isinstance(value, bool)]
        for kind in (CHOICES, RANGES, switches):
            names = [name for name in kind if name not in _BASIC + _METHOD + STUDY_SWITCHES]
            self._grid(self._in_use(names), _PER_ROW)
        st.button("Reset to the method's values", on_click=self._reset)

    def _asked(self) -> dict[str, Any]:
        """The changes as the core takes them. Sizes left from another way of sizing are dropped."""
        asked: dict[str, Any] = {
            name: (value or None) if name in OPTIONAL else value
            for name, value in self._changes.items()
        }
        if "reference_genes" in asked:
            asked["reference_genes"] = count_or_genes(asked["reference_genes"])
        sizing, size = asked.pop("sizing", None), asked.pop("size", None)
        low, high = (asked.pop(name, default) for name, default in _RANGE.items())
        if sizing == "own":
            algorithm = asked.get("algorithm", self.settings.algorithm)
            if algorithm == "none":
                raise InputError("Without a search algorithm, nothing finds a size. Give one.")
            by_mask = "encoding" in ALGORITHMS[algorithm].parameters
            return ({"encoding": "threshold"} if by_mask else {}) | asked | {"sizes": ()}
        if sizing == "range":
            if low > high:
                raise InputError(f"The range of sizes from {low} to {high} is empty.")
            return asked | {"sizes": range(low, high + 1)}
        if sizing == "protocol":
            return asked | dict(PROTOCOL)
        if sizing == "auto":
            return asked | {"size": "auto"}
        return asked | {"size": size or DEFAULT_SIZE} if sizing or size else asked

    def _in_use(self, names: Iterable[str]) -> dict[str, Any]:
        shown = (name for name in names if self.settings.uses(name) or name in self._changes)
        fixed = [step for step in METHODS if len(self._offered[step]) == 1]
        fixed += ["standardise"] * self.settings.regresses
        return {name: getattr(self.settings, name) for name in shown if name not in fixed}

    def _grid(self, values: dict[str, Any], per_row: int) -> None:
        names = list(values)
        for start in range(0, len(names), per_row):
            columns = st.columns(per_row, vertical_alignment="bottom")
            for column, name in zip(columns, names[start:], strict=False):
                with column:
                    self._control(name, values[name])

    def _reset(self) -> None:
        for name in self._changes:
            if name in _ALSO_ON_DATA or name not in DATA_SETTINGS:
                self._choices.pop(self._key(name), None)

    def _key(self, name: str) -> str:
        return self._study.key(name) if name in DATA_SETTINGS else self._prefix + name

    def _control(self, name: str, value: Any) -> None:
        label, hint = words_for(name)
        key = self._key(name)
        if name in CHOICES:
            names = {"options": list(self._offered[name]), "format_func": CHOICES[name].get}
            remembered(st.selectbox, label, key, value, help=hint, **names)
        elif name == "reference_genes":
            text = ", ".join(value) if isinstance(value, tuple) else str(value)
            remembered(st.text_input, label, key, text, help=hint)
        elif name in RANGES or name in _RANGE:
            low, high = RANGES["size" if name in _RANGE else name]
            if name in OPTIONAL:
                label, low, value = f"{label} (0: {_UNSET.get(name, 'no limit')})", 0, value or 0
            remembered(st.number_input, label, key, value, help=hint, min_value=low, max_value=high)
        else:
            remembered(st.checkbox, label, key, value, help=hint)
