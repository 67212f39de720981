"""What speaks against some calls, as a flag on each row and as a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

from gnr_core.arrays import Bools
from gnr_core.models.model import PanelModel
from gnr_core.phrases import counted, listed


@dataclass(frozen=True, eq=False)
class Concern:
    """Something that speaks against some calls.

    Attributes
    ----------
    flag
        For each of the `rows`, with a place for the genes that it lacks.
    warning
        The start of a sentence that ends with the samples.
    """

    rows: Bools
    flag: str
    warning: str

    def sentence(self, samples: Sequence[str]) -> str:
        names = list(compress(samples, self.rows))
        if len(names) == len(samples) > 1:
            return f"{self.warning}: all {len(names):,} samples."
        return f"{self.warning}: {counted(len(names), 'sample')} ({listed(names, 10)})."


def flags_of(concerns: Sequence[Concern], model: PanelModel, gaps: Bools) -> Iterator[str]:
    for row, lacking in enumerate(gaps):
        genes = ", ".join(compress(model.measured_genes, lacking))
        yield "; ".join(each.flag.replace("{}", genes) for each in concerns if each.rows[row])
