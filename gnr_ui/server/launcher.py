"""Starting the server. Its settings are in .streamlit/config.toml, beside app.py."""

import asyncio
import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from streamlit.web import cli

from gnr_core.config.settings import Settings
from gnr_core.errors import InputError
from gnr_core.execution.warm_up import start_warm_up
from gnr_ui.server import environment, sign_in
from gnr_ui.server.session import TOKEN
from gnr_ui.server.visitors import REGISTRY

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries app.py, pages and .streamlit inside the package; a checkout has them at the top.
APP_FOLDER = _PACKAGE if (_PACKAGE / "app.py").is_file() else _PACKAGE.parent


def launch(
    port: int | None = None,
    open_browser: bool = True,
    workspace: Path | None = None,
    scheduler: str | None = None,
) -> None:
    """Serve the app until interrupted. With no port, the first free one from 8501 is taken."""
    if workspace:
        os.environ[environment.WORKSPACE] = str(workspace.resolve())
    if scheduler:
        os.environ[environment.SCHEDULER] = scheduler
    environment.check()
    arguments = ["run", str(APP_FOLDER / "app.py")]
    if port is not None:
        arguments.append(f"--server.port={port}")
    if not open_browser:
        arguments.append("--server.headless=true")
    cli.main(arguments, prog_name="streamlit", standalone_mode=False)


def exit_if_secrets_are_broken() -> None:
    """For app.py to call: before that, Streamlit does not know where to look for secrets.toml."""
    try:
        sign_in.check()
    except InputError as problem:
        raise SystemExit(f"The app was not started. {problem}") from None


@asynccontextmanager
async def on_start(app: object) -> AsyncIterator[None]:
    """Compile the default kernels while the user picks data, and open the owner's workspace."""
    environment.check()
    start_warm_up(Settings())
    address = f"http://{st.get_option('server.address')}:{st.get_option('server.port')}/"
    if not sign_in.is_on():
        address += f"?{TOKEN}={environment.owner_token()}"
    print(f"\n  GNR Panels is at {address}\n  Runs are kept in {environment.root()}\n", flush=True)
    if not st.get_option("server.headless"):  # Streamlit also sets this where there is no display.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    tidying = asyncio.create_task(_keep_tidy())
    yield
    tidying.cancel()
    REGISTRY.stop_all()


async def _keep_tidy() -> None:
    while True:
        await asyncio.to_thread(environment.tidy)
        await asyncio.sleep(3600)
