"""Whether the panels' genes differ no more than any gene of their abundance does.

Depth, background and a stretched scale move every gene, each by an amount that depends on its
abundance. That survives any levelling, and it is there in real studies too. So the test is whether
the panels' own differences are more than that, on samples that did not choose them.
"""

from collections.abc import Sequence

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.evidence.confounding import Confounder, concordance
from gnr_core.outcomes.performance import Fold
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.study.assay import LEAST_GENES
from gnr_core.study.summaries import evenly

_MOST_GENES, _MOST_SAMPLES, _MOST_NEIGHBOURS = 2000, 500, 60
_MOST_SHARED = 0.5


def check_abundance_trend(data: Preprocessed, folds: Sequence[Fold]) -> Confounder | None:
    """None unless the trend explains most of what the folds' genes show."""
    training = data.training
    others = evenly(
        np.flatnonzero(training.is_gene),
        _MOST_GENES * _MOST_SAMPLES // max(len(training), _MOST_SAMPLES),
    )
    if len(others) < LEAST_GENES:
        return None
    places = {gene: at for at, gene in enumerate(dict.fromkeys(g for f in folds for g in f.panel))}
    columns = {gene: column for column, gene in enumerate(training.genes) if gene in places}
    values, scaling = data.select(np.array([*map(columns.get, places), *others]), standardise=False)
    targets = training.targets - training.targets.mean(axis=0)
    slopes = np.linalg.lstsq(targets, values, rcond=1e-9)[0]
    means, n_own = np.array(scaling.means), len(places)
    own = values[:, :n_own]

    def summed(genes_values: Floats) -> Floats:
        """Each fold's genes, weighted by their correlations among the samples that chose them."""
        total = np.zeros(targets.shape)
        for fold in folds:
            test, genes = list(fold.samples), [places[gene] for gene in fold.panel]
            learnt = np.delete(own[:, genes], test, axis=0)
            weights = learnt.T @ np.delete(targets, test, axis=0)
            weights /= learnt.var(axis=0).clip(1e-12)[:, None]
            total[test] += genes_values[np.ix_(test, genes)] @ weights
        return total

    # A real change moves a gene's mean too, so the trend must show at each end of the outcome as
    # well as in its middle.
    whole = summed(own)
    ends = [targets[side].mean(axis=0) for t in targets.T for side in (t > 0, t <= 0)]
    for abundance in (means, *(means + end @ slopes for end in ends)):
        trend = summed(targets @ _trend_at(abundance[:n_own], abundance[n_own:], slopes[:, n_own:]))
        if not np.sum(trend * targets) > _MOST_SHARED * np.sum(whole * targets) > 0:
            return None
    two_sided = len(training.outcome.names) == 2 and training.outcome.kind == "classes"
    overall, within = (
        concordance(training.outcome, np.hstack([-each, each]) if two_sided else each)
        for each in (whole, whole - trend)
    )
    name = "depth, background or scale, which shifts all genes of like abundance"
    return Confounder(name=name, overall=overall, within=within, survives=False)


def _trend_at(wanted: Floats, means: Floats, slopes: Floats) -> Floats:
    """Targets by wanted means: a line through the medians of the nearest genes' two halves.

    A plain median would fall short at the faintest and the strongest genes, where trends peak.
    """
    count = 2 * min(max(len(means) // 30, 5), _MOST_NEIGHBOURS // 2)
    alike = np.argsort(np.abs(wanted[:, None] - means), axis=1)[:, 1 : count + 1]
    halves = np.split(np.take_along_axis(alike, means[alike].argsort(axis=1), 1), 2, axis=1)
    (low, high), (first, last) = (
        [np.median(each[..., half], axis=-1) for half in halves] for each in (means, slopes)
    )
    return np.asarray(first + (last - first) * ((wanted - low) / (high - low + 1e-12)).clip(-3, 4))
