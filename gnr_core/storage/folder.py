"""A run's folder on disk: what was asked, the finished tasks, and the files that came out."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from gnr_core.errors import InputError
from gnr_core.files import as_json, read_json, write_whole
from gnr_core.result import FORMAT_VERSION, Result
from gnr_core.storage.journal import Journal

_OWN_FILES = ("result.json", "model.json", "tasks.jsonl")
Asked = TypeVar("Asked", bound=msgspec.Struct)


class Plan(msgspec.Struct, Generic[Asked], frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    data_hash: str
    settings: Asked


def claim(folder: Path, plan: Plan[Asked], outputs: Iterable[str] = ()) -> Journal:
    """Start a run in the folder, or resume the same one.

    Neither another run nor someone's own file with the name of one of the `outputs` is overwritten.
    """
    path = folder / "plan.json"
    if path.exists():
        _require_same(path, plan)
    elif present := [name for name in (*_OWN_FILES, *outputs) if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {present[0]}. Choose another folder (--out).")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path, [as_json(plan)])
    return Journal(folder / "tasks.jsonl")


def save_result(folder: Path, result: Result) -> None:
    write_whole(folder / "result.json", [as_json(result)])
    write_whole(folder / "model.json", [as_json(result.model)])


class _Stamp(msgspec.Struct):
    format_version: int


def load_result(folder: str | Path) -> Result:
    """The result that `gnr run` or the app saved in a folder."""
    path = Path(folder, "result.json")
    if read_json(path, _Stamp).format_version > FORMAT_VERSION:
        raise InputError(f"{path.name} was saved by a later GNR Panels. Upgrade to open it.")
    return read_json(path, Result)


def _require_same(path: Path, plan: Plan[Asked]) -> None:
    plans: Any = Plan
    remedy = "Nothing was overwritten. Choose another folder (--out)."
    try:
        earlier = msgspec.json.decode(path.read_bytes(), type=plans[type(plan.settings)])
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged or not this command's ({error}). {remedy}") from None
    if earlier.data_hash != plan.data_hash:
        raise InputError(f"{path.parent} holds a run on other data. {remedy}")
    if earlier != plan:
        theirs, ours = (msgspec.structs.asdict(each.settings) for each in (earlier, plan))
        differences = ", ".join(name for name in ours if ours[name] != theirs[name])
        raise InputError(f"{path.parent} holds a run with other settings ({differences}). {remedy}")
