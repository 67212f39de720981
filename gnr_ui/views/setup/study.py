"""The Setup page's controls for what the user knows about their study."""

from typing import Any

import streamlit as st

from gnr_core.config.catalogue import CHOICES
from gnr_core.config.settings import split_genes
from gnr_core.data.dataset import Dataset
from gnr_core.outcomes.positive_class import positive_class
from gnr_ui.server.session import remembered, remembered_several

_COLUMNS = {
    "groups": (
        "Patient column",
        "Samples of one patient are held out together, or accuracy would look too good. TCGA "
        "barcodes and identical samples are grouped in any case.",
    ),
    "batch": ("Batch column", "Checked against the classes, in case they go together."),
}
_GENE_LISTS = {
    "require": ("Require", "Every panel holds these."),
    "exclude": ("Exclude", "No panel holds these."),
    "restrict": ("Restrict to", "Panels are drawn from these alone."),
    "gene_list": ("Test my own panel", "Tested on the same folds, beside the search."),
}


def _key(data: Dataset, name: str) -> str:
    """Classes, columns and genes belong to a data set, so another one starts afresh."""
    return f"study {data.fingerprint[:12]}.{name}"


def choose_column(data: Dataset, setting: str) -> str | None:
    if not data.sheet:
        return None
    label, hint = _COLUMNS[setting]
    column: str = remembered(
        st.selectbox,
        label,
        _key(data, setting),
        "",
        options=["", *filter(None, data.sheet)],
        format_func=lambda name: name or "Automatic",
        help=hint,
    )
    return column or None


def choose_design(data: Dataset) -> dict[str, Any]:
    """The classes, patients and batches, as changes to the settings."""
    names, values = tuple(data.classes), dict[str, Any]()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = names
        if len(names) > 2:
            hint = "To merge classes, rename them on the Data page."
            key = _key(data, "classes")
            chosen = (
                remembered_several("Classes to compare", key, names, [*names], help=hint) or names
            )
            values["classes"] = tuple(chosen) if len(chosen) < len(names) else ()
        if len(chosen) == 2:
            values["positive"] = remembered(
                st.selectbox,
                "Positive class",
                _key(data, "positive"),
                positive_class(data, sorted(chosen), None),
                options=sorted(chosen),
                help="What a positive test means: sensitivity is for this class.",
                width=320 if len(names) == 2 and not data.sheet else "stretch",
            )
        values |= {setting: choose_column(data, setting) for setting in _COLUMNS}
        if values["batch"]:
            splits = {"options": list(CHOICES["split"]), "format_func": CHOICES["split"].get}
            values["split"] = remembered(
                st.selectbox, "Validation", _key(data, "split"), "patients", **splits
            )
    return values


def choose_genes(data: Dataset) -> dict[str, Any]:
    """The user's gene lists, as changes to the settings."""
    values: dict[str, Any] = {}
    for column, (name, (label, hint)) in zip(st.columns(4), _GENE_LISTS.items(), strict=True):
        with column:
            more = {"help": hint, "placeholder": "One gene on each line"}
            values[name] = split_genes(
                remembered(st.text_area, label, _key(data, name), "", **more)
            )
    if any(values.values()):
        values["independent"] = remembered(
            st.checkbox,
            "I chose these genes without this data",
            _key(data, "independent"),
            False,
            help="Genes that were picked by looking at these samples flatter every figure, so "
            "without this there is no held-out estimate for them.",
        )
    return values
