"""The purposes that draw random numbers. Each adds its own number to the seed."""

from enum import IntEnum


class Stream(IntEnum):
    """Another number would change the results of every seed."""

    FOLDS = 1
    FOLD_SEARCHES = 2
    SIZE_CHOICE = 3
    RANDOM_PANELS = 4
    SIZE_CURVE = 5
    SUBSAMPLES = 20
    SHUFFLES = 6
    PREVALIDATION = 7
    GENES_ALONE = 8
    CUTOFF = 12
