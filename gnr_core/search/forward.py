"""Forward selection on the recommended fitness: every panel size in one pass.

It serves the evidence, which needs hundreds of panels. The fitness is a function of quadratic
forms, `gaps.T @ inverse(covariance) @ gaps` over a panel's genes, and nothing here depends on what
the gaps are.
"""

from collections.abc import Callable

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.quadratic import Quadratic


def stands_in(settings: Settings) -> bool:
    """Whether forward selection seeks what the settings' own search does, and does as well."""
    method = (settings.fitness, settings.classifier, settings.filter)
    plain = settings.refine and len(settings.sizes) == 1 and not settings.max_evaluations
    usual = method in (
        ("separation", "discriminant", "anova"),
        ("explained", "regression", "score"),
    )
    return plain and usual and settings.algorithm == "gnr"


def forward_order(fitness: Quadratic, size: int, n_required: int = 0) -> Ints:
    parts = fitness.covariances, fitness.variances, fitness.gaps
    return select_forward(*parts, fitness.loss, min(size, fitness.n_genes), n_required)


def select_forward(
    covariances: Callable[[int], Floats],
    variances: Floats,
    gaps: Floats,
    loss: Callable[[Floats], Floats],
    size: int,
    n_required: int = 0,
) -> Ints:
    """Genes as they join: each is the best beside those before it, the first on ties.

    Parameters
    ----------
    covariances
        One gene's covariance with every gene. Its entry for the gene itself is not used.
    variances : (n_genes,)
    gaps : (n_genes, n_targets)
    loss
        That of the `Quadratic` fitness.
    n_required
        So many of the last genes join first.
    """
    # Both become what the panel does not explain, as Cholesky's factor grows by a row a step.
    variances, gaps = variances.copy(), np.array(gaps, order="C")
    factor, distances = np.empty((size, len(gaps))), np.zeros(gaps.shape[1])
    panel = np.arange(size) + len(gaps) - n_required
    for step in range(size):
        reached = distances + np.square(gaps) / variances[:, None]
        if step >= n_required:
            losses = loss(reached)
            losses[panel[:step]] = np.inf
            panel[step] = losses.argmin()
        if step + 1 < size:
            gene = int(panel[step])
            deviation, distances = np.sqrt(variances[gene]), reached[gene]
            factor[step] = (covariances(gene) - factor[:step, gene] @ factor[:step]) / deviation
            gaps -= factor[step, :, None] * (gaps[gene] / deviation)
            variances -= np.square(factor[step])
            variances[gene] = np.inf
    return panel
