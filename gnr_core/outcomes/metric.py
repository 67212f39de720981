"""The one figure by which predictions of any kind of outcome are judged."""

import msgspec

BALANCED_ACCURACY = "balanced accuracy"


class Metric(msgspec.Struct, frozen=True, omit_defaults=True):
    """Higher is better, and 1 is perfect.

    Attributes
    ----------
    name
        As it reads in a sentence, such as "balanced accuracy".
    interval
        95%.
    chance
        What guessing reaches.
    """

    name: str
    value: float
    interval: tuple[float, float]
    chance: float
    goal: float | None = None
    percent: bool = True

    @property
    def useful(self) -> float:
        """The least that could be of use: by default, 40% of the way from guessing to perfect."""
        return self.goal or self.chance + 0.4 * (1 - self.chance)

    def text(self, value: float | None = None, *, fine: bool = False) -> str:
        """A figure on this scale, by default the value, as its field writes it."""
        value = self.value if value is None else value
        return f"{value:z.{int(fine)}%}" if self.percent else f"{value:z.{2 + fine}f}"

    def difference(self, value: float) -> str:
        return f"{100 * value:+z.1f} points" if self.percent else f"{value:+z.3f}"
