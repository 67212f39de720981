"""Finished tasks on disk, a line each, so that an analysis can resume.

A line that a crash cut off, that was damaged, or that another version wrote fails its checksum,
and its task simply runs again.
"""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from gnr_core import __version__
from gnr_core.files import FORMAT_VERSION
from gnr_core.phrases import counted
from gnr_core.tasks import Outcome


class _Entry(msgspec.Struct):
    key: str
    seconds: float
    checksum: int
    outcome: msgspec.Raw


def _checksum(key: str, outcome: bytes | msgspec.Raw) -> int:
    return zlib.crc32(outcome, zlib.crc32(f"{__version__} {FORMAT_VERSION} {key}".encode()))


class Journal:
    """
    Attributes
    ----------
    dropped
        How many finished tasks cannot be used, of those that no later work has followed.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, _Entry] = {}
        self.dropped = 0
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):
                entry = msgspec.json.decode(line, type=_Entry)
                if entry.checksum == _checksum(entry.key, entry.outcome):
                    self._entries[entry.key], self.dropped = entry, 0
                else:
                    self.dropped += 1

    @property
    def notes(self) -> tuple[str, ...]:
        """What whoever resumes the run should be told."""
        if not self.dropped:
            return ()
        return (
            f"{counted(self.dropped, 'finished task')} must be redone: saved by another version "
            "of GNR Panels, whose method differs, or damaged.",
        )

    def find(self, key: str, kind: type[Outcome]) -> tuple[Outcome, float] | None:
        """A task's outcome and the seconds that it took, if it was finished."""
        if entry := self._entries.get(key):
            with suppress(ValueError):
                return msgspec.json.decode(entry.outcome, type=kind), entry.seconds
        return None

    def add(self, key: str, outcome: object, seconds: float) -> None:
        text = msgspec.json.encode(outcome)
        line = msgspec.json.encode(_Entry(key, seconds, _checksum(key, text), msgspec.Raw(text)))
        with self._path.open("ab") as file:
            file.write(b"\n" + line)  # The break comes first, to end a line that was cut off.
