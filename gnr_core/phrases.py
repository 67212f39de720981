"""Names and counts in messages."""

from collections.abc import Callable, Sequence


def first_few(items: Sequence[str], most: int, show: Callable[[str], str] = str) -> str:
    """Show the first few and count the rest."""
    shown = ", ".join(map(show, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def in_words(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if items[1:] else "".join(items)


def listed(names: Sequence[str], most: int = 6) -> str:
    return first_few(names, most, quoted)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
