"""How each level of the verdict looks, on every page and in every file."""

from typing import Literal, NamedTuple

from gnr_core.outcomes.levels import Level

Colour = Literal["green", "orange", "red", "blue"]


class Look(NamedTuple):
    title: str
    colour: Colour
    icon: str  # The name of a Material symbol.


LOOKS: dict[Level, Look] = {
    "signal": Look("Better than chance", "green", "check_circle"),
    "inconclusive": Look("Too few to tell", "orange", "help"),
    "no-signal": Look("No signal", "red", "cancel"),
    "confounded": Look("Confounded", "orange", "warning"),
    "provisional": Look("Provisional", "blue", "hourglass_top"),
    "not-held-out": Look("Not held out", "orange", "warning"),
    "untested": Look("Untested", "orange", "warning"),
}
# Ink and paper of each colour, in documents.
PRINTED: dict[Colour, tuple[str, str]] = {
    "green": ("#17643a", "#e7f5ec"),
    "orange": ("#7a5200", "#fff5dc"),
    "red": ("#9c2323", "#fdeaea"),
    "blue": ("#14508c", "#e8f1fb"),
}
