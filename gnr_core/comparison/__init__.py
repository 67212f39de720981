"""Methods side by side, with equal evaluations and the same folds."""

from gnr_core.comparison.contest import Contest
from gnr_core.comparison.outcome import Comparison
from gnr_core.config.lineup import Lineup

__all__ = ["Comparison", "Contest", "Lineup"]
