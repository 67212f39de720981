"""Sign-in through OpenID Connect, which is on whenever secrets.toml has an [auth] section."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any

import streamlit as st

from gnr_ui.widgets.display import plain


def is_on() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def may_enter(claims: Mapping[str, Any], allowed: Iterable[str]) -> bool:
    """An entry is an address, or `@domain` for everyone there. An empty list admits nobody."""
    email = str(claims.get("email") or "").casefold()
    if "@" not in email or str(claims.get("email_verified", True)).lower() != "true":
        return False
    return not {email, email[email.rindex("@") :]}.isdisjoint(map(str.casefold, allowed))


def require_identity() -> str:
    """Who has signed in. For anyone who has not, or may not enter, the page ends here."""
    claims = st.user.to_dict()
    allowed = st.secrets.get("access", {}).get("allowed", [])
    if claims.get("is_logged_in") and may_enter(
        claims, [allowed] if isinstance(allowed, str) else allowed
    ):
        return f"{claims.get('iss')} {claims['sub']}"
    st.title("GNR Panels", anchor=False)
    if claims.get("is_logged_in"):
        who = plain(str(claims.get("email") or "This account"))
        st.error(f"{who} is not on this server's list. Ask whoever runs it to add you.")
        st.button("Sign out", on_click=st.logout)
    elif not find_spec("authlib"):
        st.error('Sign-in is not installed. Whoever runs this server: `pip install ".[sign-in]"`')
    else:
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()
