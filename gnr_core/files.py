"""Where files go, and writing them so that they are either whole or absent."""

import errno
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_data_path

from gnr_core.errors import InputError

FORMAT_VERSION = 2  # Of results, plans, models and journals. storage/migration.py reads format 1.

Stored = TypeVar("Stored")


def home() -> Path:
    """Where this user's own records are kept."""
    return Path(os.environ.get("GNR_HOME") or user_data_path("gnr-panels", appauthor=False))


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file so that a crash or a full disk leaves the old one, never half of the new."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def read_json(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{path.name} is missing or damaged ({reason}).") from None


def disk_problem(error: OSError) -> str:
    """What went wrong with a write, and what to do."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and resume; what was finished is kept."
    return f"{error.strerror or error}. Check the path and its permissions."


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"
