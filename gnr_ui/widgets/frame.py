"""What surrounds every page."""

from collections.abc import Iterable

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from gnr_core.errors import NO_MEMORY
from gnr_ui.server import sign_in
from gnr_ui.server.session import admit_visitor, current_visitor, remembered
from gnr_ui.widgets.controls import PAGE
from gnr_ui.widgets.links import address_query

OFFLINE = "offline"
# Streamlit's own Stop button ends a redraw, not the search, and would be taken for ours.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { max-width: 78rem; padding: 3rem 3rem 4rem; }
[data-testid="stStatusWidget"] button { display: none; }
</style>"""


def draw_frame(menu: Iterable[tuple[StreamlitPage, str]], current: StreamlitPage) -> None:
    st.set_page_config(
        page_title=f"{current.title} · GNR Panels",
        page_icon="🧬",  # A Material icon here would be fetched from Google.
        layout="wide",
        initial_sidebar_state=240,
    )
    admit_visitor()
    st.session_state[PAGE] = current.title
    st.html(_STYLE)
    with st.sidebar:
        st.header("GNR Panels")
        # Streamlit's own menu would drop the token from the address.
        for page, icon in menu:
            st.page_link(page, icon=f":material/{icon}:", query_params=address_query())
        st.divider()
        workspace = current_visitor().workspace
        offline = remembered(st.toggle, "Work offline", OFFLINE, workspace.offline)
        if offline != workspace.offline:
            workspace.offline = offline
        st.caption(
            "Only the panel's gene identifiers are ever sent out, to MyGene.info. Offline, nothing "
            "is.\n\nFor research use; not an approved test."
        )
        if sign_in.is_on():
            st.button("Sign out", on_click=st.logout)


def report_fault(error: Exception) -> bool:
    """Stand in for the traceback of a fault of our own, which Streamlit writes to the log."""
    if isinstance(error, MemoryError):
        st.error(NO_MEMORY)
        return True
    st.error(
        "Something went wrong in the app. Your data and results are kept: refresh the page to go "
        "on. The details are in the terminal where the app was started."
    )
    return True
