"""Ties a browser tab to its visitor, through a token in the address."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from gnr_ui.server import sign_in
from gnr_ui.server.environment import token_of
from gnr_ui.server.visitors import REGISTRY, Visitor

TOKEN = "visit"


def admit_visitor() -> None:
    """Find this tab's visitor, and keep their token in the address for the next refresh."""
    if sign_in.is_on():  # The person is then the key, and an address gives nothing away.
        st.session_state[TOKEN] = token_of(sign_in.require_identity())
        return
    token = st.session_state.get(TOKEN) or st.query_params.get(TOKEN)
    visitor = REGISTRY.admit(token)
    if token and token != visitor.token:
        st.toast("What was at this address is no longer on the server. Starting afresh.")
    st.session_state[TOKEN] = visitor.token
    if st.query_params.get(TOKEN) != visitor.token:
        st.query_params[TOKEN] = visitor.token


def current_visitor() -> Visitor:
    return REGISTRY.admit(st.session_state[TOKEN], vouched=True)


def remembered(widget: Callable[..., Any], label: str, key: str, default: Any, **more: Any) -> Any:
    """Draw a widget whose value survives page switches and refreshes, and return the value."""
    choices = current_visitor().choices
    value = choices.get(key, default)
    if "options" in more:
        value = value if value in more["options"] else default
        more["index"] = more["options"].index(value)
    else:
        more["value"] = value
    # A value set through session_state is lost if the browser does not draw the widget on that
    # very run, as in a closed expander. So a widget that is out of date is replaced instead.
    editions = st.session_state.setdefault("editions", Counter())
    if st.session_state.get(f"{key}.{editions[key]}", value) != value:
        editions[key] += 1
    name = f"{key}.{editions[key]}"
    return widget(
        label, key=name, on_change=lambda: choices.update({key: st.session_state[name]}), **more
    )


def remembered_several(
    label: str, key: str, default: Sequence[Any], options: list[Any], **more: Any
) -> tuple[Any, ...]:
    """A multiselect that is remembered likewise."""

    def widget(label: str, value: list[Any], **given: Any) -> Any:
        kept = [each for each in value if each in options]
        return st.multiselect(label, options, kept, placeholder="None", **given)

    return tuple(remembered(widget, label, key, list(default), **more))
