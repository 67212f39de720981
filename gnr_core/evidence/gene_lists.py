"""Whether genes that the user brings can count as held out.

A list that was drawn from this data has seen every fold's test samples. Only the user knows where
a list came from, so they must declare it independent.
"""

from typing import NamedTuple

from gnr_core.config.settings import Settings
from gnr_core.data.gene_names import match_genes
from gnr_core.outcomes.training import Training


class Doubts(NamedTuple):
    """Why genes cannot count as held out, as the end of a sentence about them; None if they can."""

    search: str | None  # The genes that were imposed on the search.
    gene_list: str | None


def find_doubts(training: Training, settings: Settings) -> Doubts:
    def doubt(given: object) -> str | None:
        undeclared = given and not settings.independent
        return "were not declared to be chosen without this data" if undeclared else None

    if settings.origin and not settings.independent:
        return Doubts("were chosen on some of these very patients", None)
    # Excluding most of the genes is a restriction by another name.
    n_excluded = len(match_genes(settings.exclude, training.genes)[0]) if settings.exclude else 0
    imposed = settings.require or settings.restrict or n_excluded > len(training.genes) / 2
    return Doubts(doubt(imposed), doubt(settings.gene_list))
