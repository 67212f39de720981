"""Sign-in through OpenID Connect, which secrets.toml turns on."""

import logging
import threading
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from gnr_core.errors import InputError

_log = logging.getLogger(__name__)
_ASKED_FOR = threading.Event()  # Never cleared: a file that is emptied must not open the server.


def is_on() -> bool:
    return _ASKED_FOR.is_set()


def check() -> None:
    """Turn sign-in on if secrets.toml asks for it. Raises `InputError` if the file is broken."""
    try:
        sections = st.secrets.to_dict()
    except (OSError, ValueError) as error:
        # Streamlit raises one kind of error both for no file and for one that it cannot parse.
        if not (
            isinstance(error, StreamlitSecretNotFoundError) and error.error_id == "no-secrets-found"
        ):
            raise InputError(f"secrets.toml cannot be read. Mend it. {error}") from None
        sections = {}
    if "auth" in sections or "access" in sections:  # Either, since the other may be misspelt.
        _ASKED_FOR.set()
    if is_on() and not isinstance(sections.get("auth"), Mapping):
        raise InputError(
            "secrets.toml has no [auth] section. Add it; or, to serve without sign-in, remove "
            "[access] too and start the app again."
        )


def require_sound_secrets() -> None:
    """While secrets.toml is broken, the page ends here for everyone."""
    try:
        check()
    except InputError as problem:
        _log.error("Nobody is admitted. %s", problem)
        st.title("GNR Panels", anchor=False)
        st.error("This server's sign-in settings are broken. Ask whoever runs it to mend them.")
        st.stop()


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
        st.error("This account is not on this server's list. Ask whoever runs it to add you.")
        st.text(claims.get("email") or "")
        st.button("Sign out", on_click=st.logout)
    elif not find_spec("authlib"):
        st.error('Sign-in is not installed. Whoever runs this server: `pip install ".[sign-in]"`')
    else:
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()
