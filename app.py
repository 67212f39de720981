"""GNR Panels: `streamlit run app.py`."""

import streamlit as st

from gnr_ui.server.launcher import exit_if_secrets_are_broken, on_start
from gnr_ui.widgets.frame import draw_frame, report_fault
from gnr_ui.widgets.links import page_path

# Each file of pages/ with its Material icon. The icons go to the menu alone: an `st.Page`'s own
# becomes the tab's icon too, which the browser would fetch from Google.
MENU = {
    "data": "table",
    "setup": "tune",
    "run": "show_chart",
    "results": "fact_check",
    "panel": "genetics",
    "predict": "labs",
    "compare": "compare_arrows",
    "history": "history",
}


def navigate() -> None:
    pages = [
        st.Page(page_path(name), title=name.capitalize(), default=name == "data") for name in MENU
    ]
    page = st.navigation(pages, position="hidden")
    draw_frame(zip(pages, MENU.values(), strict=True), page)
    page.run()


exit_if_secrets_are_broken()
# Given a script instead of a function, Streamlit would run a deep link's file in pages/ directly.
app = st.App(navigate, lifespan=on_start, on_script_error=report_fault)
