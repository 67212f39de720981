"""A run's folder on disk: what was asked, the finished tasks, and the files that came out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from gnr_core.errors import InputError
from gnr_core.files import FORMAT_VERSION, as_json, read_json, write_whole
from gnr_core.result import Result
from gnr_core.storage.journal import Journal
from gnr_core.storage.migration import migrate_result, migrate_settings

_FOUND = ("result.json", "model.json")
_OWN_FILES = (*_FOUND, "tasks.jsonl")
_REMEDY = "Nothing was overwritten. Choose another folder."
Asked = TypeVar("Asked", bound=msgspec.Struct)


class Plan(msgspec.Struct, Generic[Asked], frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    data_hash: str
    settings: Asked


def claim(folder: Path, plan: Plan[Asked], outputs: Iterable[str] = ()) -> Journal:
    """Start a run in the folder, or resume the same one.

    Neither another run nor someone's own file with the name of one of the `outputs` is overwritten.
    """
    if (folder / "plan.json").exists():
        earlier = _same_plan(folder, plan)
        if earlier.format_version < FORMAT_VERSION:
            # Today's method may find another panel, and the earlier one may be in use.
            for path in filter(Path.exists, (folder / name for name in _FOUND)):
                kept = path.with_suffix(f".format{earlier.format_version}.json")
                write_whole(kept, [path.read_bytes()])
            _save_plan(folder, plan)
    elif present := [name for name in (*_OWN_FILES, *outputs) if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {present[0]}. {_REMEDY}", "out")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        _save_plan(folder, plan)
    return Journal(folder / "tasks.jsonl")


def save_result(folder: Path, result: Result) -> None:
    write_whole(folder / "result.json", [as_json(result)])
    write_whole(folder / "model.json", [as_json(result.model)])


def load_result(folder: str | Path) -> Result:
    """The result that `gnr run` or the app saved in a folder."""
    with _opened(Path(folder, "result.json")) as saved:
        if saved["format_version"] == 1:
            return migrate_result(saved)
        return msgspec.convert(saved, Result, str_keys=True)


def load_plan(folder: Path, kind: type[Asked]) -> Plan[Asked]:
    plans: Any = Plan
    with _opened(folder / "plan.json") as saved:
        if saved["format_version"] == 1:
            saved["settings"] = migrate_settings(saved["settings"], kind)
        plan: Plan[Asked] = msgspec.convert(saved, plans[kind])
        return plan


@contextmanager
def _opened(path: Path) -> Iterator[dict[str, Any]]:
    """A file's fields. Whatever the block finds amiss in them is reported as damage."""
    saved = read_json(path, dict[str, Any])
    if isinstance(version := saved.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(f"{path.name} was saved by a later GNR Panels. Upgrade to open it.")
    try:
        yield saved
    except (ValueError, LookupError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise InputError(f"{path.name} is damaged ({error}).") from None


def _save_plan(folder: Path, plan: Plan[Asked]) -> None:
    stamped = msgspec.structs.replace(plan, format_version=FORMAT_VERSION)
    write_whole(folder / "plan.json", [as_json(stamped)])


def _same_plan(folder: Path, plan: Plan[Asked]) -> Plan[Asked]:
    """The folder's own plan, if it asks for the same."""
    try:
        earlier = load_plan(folder, type(plan.settings))
    except InputError as error:
        problem = f"{folder} holds no run that this command can resume: {error}"
        raise InputError(f"{problem} {_REMEDY}", "out") from None
    if earlier.data_hash != plan.data_hash:
        raise InputError(f"{folder} holds a run on other data. {_REMEDY}", "out")
    theirs, ours = (msgspec.structs.asdict(each.settings) for each in (earlier, plan))
    if differences := ", ".join(name for name in ours if ours[name] != theirs[name]):
        problem = f"{folder} holds a run with other settings ({differences})."
        raise InputError(f"{problem} {_REMEDY}", "out")
    return earlier
