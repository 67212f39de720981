"""What the operator decides. It comes from the environment, never from a page."""

import hashlib
import hmac
import os
import secrets
from contextlib import suppress
from pathlib import Path

from gnr_core.errors import InputError
from gnr_core.execution.compute import Compute
from gnr_core.files import home, write_whole
from gnr_core.storage.workspace import Workspace

WORKSPACE, SCHEDULER, KEEP_DAYS = "GNR_WORKSPACE", "GNR_SCHEDULER", "GNR_KEEP_DAYS"


def root() -> Path:
    return Path(os.environ.get(WORKSPACE) or home() / "workspace")


def compute() -> Compute:
    return Compute(scheduler=os.environ.get(SCHEDULER))


def keep_days() -> float:
    """How long a run is kept after its last change; by default, until it is deleted."""
    with suppress(ValueError):
        if (days := float(os.environ.get(KEEP_DAYS) or "inf")) >= 1:
            return days
    raise InputError(f"{KEEP_DAYS} must be a number of days from 1 up, or unset.")


def check() -> None:
    """Fail at the start, and not at some visitor's first run."""
    compute()
    keep_days()
    owner_token()


def owner_token() -> str:
    """The token of whoever started the server, which is the same every time."""
    path = root() / "owner-token"
    if not path.exists() or not path.read_text().strip():
        root().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, [secrets.token_urlsafe(24).encode()])
        path.chmod(0o600)
    return path.read_text().strip()


def token_of(identity: str) -> str:
    """The lasting token of someone who has signed in."""
    return hmac.new(owner_token().encode(), identity.encode(), "sha256").hexdigest()


def workspace_of(token: str) -> Workspace:
    """Named by a hash, so that a token is never part of a path and no listing gives one away."""
    return Workspace(root() / "visitors" / hashlib.sha256(token.encode()).hexdigest()[:32])


def is_known(token: str) -> bool:
    """Whether the token was given out, in this process or an earlier one, and has runs."""
    is_owner = hmac.compare_digest(token.encode(), owner_token().encode())
    return is_owner or workspace_of(token).folder.is_dir()


def tidy() -> None:
    for folder in root().glob("visitors/*"):
        with suppress(OSError):  # A visitor may delete a run at the same moment.
            Workspace(folder).tidy(keep_days() * 24 * 3600)
