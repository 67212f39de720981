"""Downloads that follow what was typed just before the click."""

import base64
import json
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

# The mark keeps a second drawing of the element from saving the file again.
_SAVE = """<script>(([mark, name, type, content]) => {
    if (window[mark]) return;
    window[mark] = true;
    const bytes = Uint8Array.from(atob(content), letter => letter.charCodeAt(0));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([bytes], {type}));
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
})(%s)</script>"""


def download_button(
    label: str, build: Callable[[], bytes], name: str, mime: str, *, key: str, **look: Any
) -> None:
    """Build a file in the redraw that the click causes, and have the browser save it.

    Streamlit's own button serves the file of the redraw before, which knows nothing of a value
    that was typed without Enter. `name` and `mime` must not come from a user.
    """
    with st.container(width=look.get("width", "content"), gap=None):
        if st.button(label, key=f"download_{key}", icon=":material/download:", **look):
            with st.spinner("Building"):
                content = base64.b64encode(build()).decode()
            file = json.dumps([f"saved_{secrets.token_hex(8)}", name, mime, content])
            st.html(_SAVE % file, unsafe_allow_javascript=True)
