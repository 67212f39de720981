"""Whether held-out predictions still work among samples that are alike in a suspected artefact."""

from itertools import combinations

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.study.batches import Suspect
from gnr_core.study.summaries import evenly

_CLEAR = 2.33  # Standard errors: one chance in a hundred.
_KEPT = 2 / 3  # Of the margin over chance. With less, the headline is largely the artefact's.
_MOST_SAMPLES = 3000


class Confounder(msgspec.Struct, frozen=True, kw_only=True):
    """Something that goes with the outcome and could pass for it.

    Attributes
    ----------
    name
        As a phrase, such as "the batches in 'plate'" or "the samples' overall level".
    overall, within
        The concordance (for classes, the AUC) of held-out predictions over all pairs of samples,
        and over the pairs that are alike in this respect. None if no such pair differs in outcome.
    survives
        The signal is there among such pairs too.
    """

    name: str
    overall: float
    within: float | None
    survives: bool


def check_confounder(
    suspect: Suspect, probabilities: Floats, y: Ints, patients: Ints
) -> Confounder:
    """Among pairs of one batch, or pairs whose level points the wrong way, an artefact alone
    orders the classes no better than a coin. That needs no model of how it acts on each gene.

    Parameters
    ----------
    probabilities : (n_samples, n_classes)
        From held-out predictions.
    """
    some = evenly(np.arange(len(y)), _MOST_SAMPLES)
    n_alike = n_all = right_alike = right_all = variance = 0.0
    comparable = True
    for first, second in combinations(np.unique(y[some]), 2):
        high, low = some[y[some] == first], some[y[some] == second]
        scores = probabilities[:, first] - probabilities[:, second]
        right = (np.sign(scores[high, None] - scores[low]) + 1) / 2
        gaps = np.sign(suspect.values[high, None] - suspect.values[low])
        alike = gaps * np.sign(np.nansum(gaps)) <= 0 if suspect.ordered else gaps == 0
        comparable &= bool(alike.any())
        n_alike, right_alike = n_alike + alike.sum(), right_alike + right[alike].sum()
        n_all, right_all = n_all + right.size, right_all + right.sum()
        # Mann and Whitney's variance, for any set of pairs and with patients as the units.
        degrees = np.concatenate([alike.sum(axis=1), -alike.sum(axis=0)])
        net = np.bincount(patients[np.concatenate([high, low])], degrees)
        variance += (net @ net + alike.sum()) / 12
    overall = float(right_all / n_all)
    if not comparable:
        return Confounder(name=suspect.name, overall=overall, within=None, survives=False)
    within = float(right_alike / n_alike)
    clear = (within - 0.5) * n_alike >= _CLEAR * np.sqrt(variance)
    survives = bool(clear and within - 0.5 >= _KEPT * (overall - 0.5))
    return Confounder(name=suspect.name, overall=overall, within=within, survives=survives)
