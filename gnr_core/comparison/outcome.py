"""What a comparison found. Its tables, figures and files are views of this."""

import msgspec

from gnr_core.config.lineup import Lineup
from gnr_core.config.settings import Settings
from gnr_core.outcomes.metric import Metric
from gnr_core.outcomes.record import OutcomeRecord

FORMAT_VERSION = 2


class Trial(msgspec.Struct, frozen=True, kw_only=True):
    """One search on all samples.

    Attributes
    ----------
    curve
        The evaluations and the best fitness at the end of each generation that improved it.
    """

    size: int
    panel: tuple[str, ...]
    search_score: float
    fitness: float
    evaluations: int
    curve: tuple[tuple[int, float], ...]


class FoldScores(msgspec.Struct, frozen=True, kw_only=True):
    """One search redone in each fold. Folds are in the same order for every method."""

    metric: Metric
    fold_scores: tuple[float, ...]  # The metric within each fold.
    fold_sizes: tuple[int, ...]


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One method. A filter alone has one run, and a classifier on all genes has none."""

    name: str
    settings: Settings
    runs: tuple[Trial, ...]
    held_out: FoldScores | None


class RankSum(msgspec.Struct, frozen=True, kw_only=True):
    """Wilcoxon's two-sided rank-sum test of a method against the reference.

    Attributes
    ----------
    superiority
        The chance that a value of the reference is better than one of the method, ties halved.
    p_holm
        Corrected for the other methods that were tested on this measure.
    independent
        False for folds, which share samples; `p` is then too small, and only a guide.
    """

    measure: str
    method: str
    superiority: float
    p: float
    p_holm: float
    independent: bool


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    methods
        The reference first. After a stop, only those that were finished.
    budget
        The evaluations that each search was allowed.
    """

    format_version: int = FORMAT_VERSION
    source: str
    data_hash: str
    outcome: OutcomeRecord
    lineup: Lineup
    budget: int
    stopped: bool
    notes: tuple[str, ...]
    versions: dict[str, str]
    methods: tuple[Entry, ...]
    tests: tuple[RankSum, ...]

    @property
    def in_percent(self) -> bool:
        """Whether scores are shares of samples, which a C-index and R² are not."""
        return self.outcome.kind == "classes"

    @property
    def metric(self) -> Metric | None:
        """The reference's. Every method's has the same name and scale."""
        held_out = self.methods[0].held_out
        return held_out.metric if held_out else None
