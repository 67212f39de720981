"""The Setup page's controls for what the user asks of their study."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gnr_core.config.catalogue import CHOICES, RANGES, TARGETS
from gnr_core.config.settings import split_genes
from gnr_core.data.dataset import Dataset
from gnr_core.study.positive_class import positive_class
from gnr_ui.server.session import remembered, remembered_several
from gnr_ui.server.visitors import Visitor
from gnr_ui.widgets.controls import words_for

_GENE_LISTS = ("require", "exclude", "restrict", "gene_list")


def choose_design(visitor: Visitor, data: Dataset) -> dict[str, Any]:
    """The classes and the way of holding out, as changes to the settings."""
    names, values = tuple(data.classes), dict[str, Any]()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = names
        if len(names) > 2:
            (label, hint), key = words_for("classes"), visitor.study.key("classes")
            chosen = remembered_several(label, key, names, [*names], help=hint) or names
            if len(chosen) < len(names):
                values["classes"] = tuple(chosen)
        if len(chosen) == 2:
            usual = positive_class(data, sorted(chosen), None)
            values["positive"] = _ask(
                visitor, st.selectbox, "positive", usual, options=sorted(chosen), width=320
            )
            values |= {rate: _target(visitor, rate) for rate in TARGETS}
        if (checked := visitor.check(data).study) and checked.batches:
            splits = {"options": list(CHOICES["split"]), "format_func": CHOICES["split"].get}
            values["split"] = _ask(visitor, st.selectbox, "split", "patients", width=320, **splits)
    st.caption("The outcome, covariates, patients and batches are those of the Data page.")
    return values


def _target(visitor: Visitor, rate: str) -> float | None:
    (label, hint), (low, high) = words_for(rate), (100 * end for end in RANGES[rate])
    limits = {"min_value": low, "max_value": high, "step": 1.0, "format": "%g", "width": 200}
    key = visitor.study.key(rate)
    percent = remembered(
        st.number_input, f"{label} (%)", key, None, help=hint, placeholder="None", **limits
    )
    return round(percent / 100, 6) if percent else None


def choose_genes(visitor: Visitor) -> dict[str, Any]:
    """The user's gene lists, as changes to the settings."""
    values: dict[str, Any] = {}
    for column, name in zip(st.columns(len(_GENE_LISTS)), _GENE_LISTS, strict=True):
        with column:
            text = _ask(visitor, st.text_area, name, "", placeholder="One gene on each line")
            values[name] = split_genes(text)
    if any(values.values()):
        values["independent"] = _ask(visitor, st.checkbox, "independent", False)
    return values


def _ask(
    visitor: Visitor, widget: Callable[..., Any], setting: str, default: Any, **more: Any
) -> Any:
    label, hint = words_for(setting)
    return remembered(widget, label, visitor.study.key(setting), default, help=hint, **more)
