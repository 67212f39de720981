"""Ways from one page to another. Each carries the visitor's token."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

from gnr_ui.server import sign_in
from gnr_ui.server.launcher import APP_FOLDER
from gnr_ui.server.session import TOKEN


def page_path(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def token_query() -> dict[str, str]:
    return {} if sign_in.is_on() else {TOKEN: st.session_state[TOKEN]}


def go_to(name: str) -> NoReturn:
    st.switch_page(page_path(name), query_params=token_query())


def button_to(name: str, label: str, *, primary: bool = True) -> None:
    if st.button(label, type="primary" if primary else "secondary", key=f"to_{name}"):
        go_to(name)


def link_to(name: str) -> None:
    st.page_link(
        page_path(name),
        label=f"Go to {name.capitalize()}",
        icon=":material/arrow_forward:",
        query_params=token_query(),
    )
