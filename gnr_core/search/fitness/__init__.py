"""Compiled scorers behind one evaluator that caches and counts."""

from collections.abc import Callable

from gnr_core.arrays import Floats, Ints
from gnr_core.search.fitness.knn import LeaveOneOutKnn
from gnr_core.search.fitness.scorer import LeaveOneOut
from gnr_core.search.fitness.svm import LeaveOneOutSvm

LEAVE_ONE_OUT: dict[str, Callable[[Floats, Ints], LeaveOneOut]] = {
    "svm": LeaveOneOutSvm,
    "knn": LeaveOneOutKnn,
}
