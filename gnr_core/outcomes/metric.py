"""The one figure by which predictions of any kind of outcome are judged."""

import msgspec


class Metric(msgspec.Struct, frozen=True):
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

    @property
    def useful(self) -> float:
        """What a test must reach to be of use: halfway from guessing to perfect."""
        return (self.chance + 1) / 2
