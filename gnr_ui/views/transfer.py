"""The Predict page's step that takes a panel to another assay."""

from typing import Any

import streamlit as st

from gnr_core.config.lineup import TRANSFER_SETTINGS
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.errors import InputError
from gnr_core.models.model import PanelModel
from gnr_core.prediction.transfer import plan_transfer
from gnr_ui.server.visitors import Visitor
from gnr_ui.widgets.display import show_problem
from gnr_ui.widgets.starting import start_analysis


def offer_transfer(
    visitor: Visitor, model: PanelModel, data: Dataset, options: dict[str, Any]
) -> None:
    """`options` are those of `predict`, which may name the outcome's columns."""
    with st.expander("Measured with another assay, such as qPCR? Refit the panel"):
        st.markdown(
            "Refit the same genes to the new assay, on 20 or more samples whose outcomes are "
            "known. That makes a new run, with its own accuracy and verdict, whose model calls "
            "one sample at a time. Any further genes in the file serve as reference genes."
        )
        if st.button("Refit the panel on these samples", icon=":material/swap_horiz:"):
            asked = {name: options[name] for name in options.keys() & TRANSFER_SETTINGS}
            try:
                start_analysis(visitor, *plan_transfer(model, data, Settings(**asked)))
            except InputError as problem:
                show_problem(problem)
