"""Checking a struct's fields against their annotations and their declared ranges."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, get_origin

import msgspec

from gnr_core.errors import InputError

_EXPECTED = {
    bool: "True or False",
    str: "text",
    str | None: "text or None",
    tuple[str, ...]: "a list of names",
    tuple[int, ...]: "a list of whole numbers",
}


@cache
def field_types(kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(kind)}


def check_fields(struct: msgspec.Struct, ranges: Mapping[str, tuple[float, float]]) -> None:
    """Leave each field a plain value of its declared type, as it will be saved and read back."""
    for name, kind in field_types(type(struct)).items():
        value = checked(name, getattr(struct, name), kind, ranges.get(name))
        msgspec.structs.force_setattr(struct, name, value)


def checked(name: str, given: Any, kind: Any, limits: tuple[float, float] | None = None) -> Any:
    """The value as a `kind`. A list loses its repeats, and one item stands for a list of it."""
    value = _plain(given)
    if kind == int | tuple[str, ...]:  # So many, or these.
        if not isinstance(value, Iterable):
            return checked(name, value, int, limits)
        return checked(name, value, tuple[str, ...]) or 0
    is_list = get_origin(kind) is tuple
    if is_list:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        value = [_plain(item) for item in (value if several else [value])]
        if kind == tuple[str, ...]:  # Entrez ids and class codes come as numbers.
            value = [
                str(item).strip() if type(item) in (str, int, float, bool) else item
                for item in value
            ]
    try:
        value = msgspec.convert(value, kind)
        if not limits or value is None or limits[0] <= value <= limits[1]:
            return tuple(dict.fromkeys(value)) if is_list else value
    except msgspec.ValidationError:
        pass
    if limits:
        number = "a whole number" if isinstance(limits[0], int) else "a number"
        expected = f"{number} from {limits[0]} to {limits[1]}"
    else:
        expected = _EXPECTED.get(kind, f"of the type {kind}")
    raise InputError(f"The setting '{name}' must be {expected}, not {_plain(given)!r}.", name)


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's, without importing either."""
    return value.tolist() if hasattr(value, "tolist") else value


def check_name(what: str, name: str, known: Collection[str]) -> None:
    if not isinstance(name, str) or name not in known:
        close = get_close_matches(str(name), list(known))
        remedy = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(known)}."
        raise InputError(f"There is no {what} named '{name}'. {remedy}")
