"""From all genes to those that a search may choose from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints, slices
from gnr_core.config.catalogue import FILTERS, FITNESSES
from gnr_core.config.settings import Settings, require_installed
from gnr_core.data.gene_names import find_genes, match_copies, match_genes
from gnr_core.errors import InputError
from gnr_core.kernels.simd import padded_zeros
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.adjustment import Adjustment
from gnr_core.search.agreement import agreement
from gnr_core.search.filters import best_genes
from gnr_core.search.filters.score import score_tests
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.fitness.explained import Explained
from gnr_core.search.fitness.quadratic import Quadratic
from gnr_core.search.fitness.separation import Separation
from gnr_core.study.summaries import basis, indicators

MOST_COORDINATES = 50_000_000
_SHORTLIST = 1000


@dataclass(frozen=True, eq=False)
class Candidates:
    """The genes that passed the filter, best first, and then the `n_required` that must be used.

    With no filter they are as large as the matrix. So they lie once, in the layout of the SVM's
    kernel: gene by gene, padded, with the samples sorted by class where that is the fitness.
    A quadratic fitness is set up here, once for all searches.
    """

    by_gene: Floats
    spreads: Floats  # What each gene's values were divided by, to give its scores.
    y: Ints
    columns: Ints
    genes: Sequence[str]
    n_required: int
    notes: tuple[str, ...]
    adjustment: Adjustment | None = None  # Where the outcome is regressed on the genes.
    quadratic: Quadratic | None = None

    @property
    def scores(self) -> Floats:
        """Samples by candidates."""
        return self.by_gene[:, : len(self.y)].T

    def shortlist(self, panel: Sequence[str]) -> "Candidates":
        """What is kept after the search: the panel, and what goes most with the outcome."""
        if len(self.genes) <= _SHORTLIST:
            return replace(self, quadratic=None)
        targets = self.adjustment.targets if self.adjustment else indicators(self.y)
        merit = np.square(basis(targets).T @ self.scores).sum(axis=0)
        merit[np.isin(self.columns, self.columns_of(panel))] = np.inf
        kept = np.sort(np.argsort(-merit, kind="stable")[: max(_SHORTLIST, len(panel))])
        return replace(
            self,
            by_gene=self.by_gene[kept],
            spreads=self.spreads[kept],
            columns=self.columns[kept],
            genes=[self.genes[each] for each in kept],
            quadratic=None,
        )

    def smooth_fitness(self) -> Quadratic:
        """The quadratic fitness that suits the outcome."""
        scores = self.scores.copy()
        if self.adjustment:
            return Explained(scores, self.adjustment, self.spreads)
        return Separation(scores, self.y, self.spreads)

    def columns_of(self, panel: Sequence[str]) -> Ints:
        positions = {gene: position for position, gene in enumerate(self.genes)}
        return self.columns[[positions[gene] for gene in panel]]


def required_genes(training: Training, settings: Settings) -> Ints:
    if not settings.require:
        return np.empty(0, np.int64)
    return find_genes(settings.require, training.genes, training.source)


def allowed_genes(training: Training, settings: Settings) -> Bools:
    """The genes that the filter may rank. Listed names that the data lacks are passed over."""
    if settings.origin:
        return np.isin(training.genes, settings.origin.genes)
    allowed = training.is_gene
    if settings.restrict:
        listed = np.zeros_like(allowed)
        listed[match_genes(settings.restrict, training.genes)[0]] = True
        allowed &= listed
    if settings.exclude:
        allowed &= ~match_copies(settings.exclude, training.genes)
    if names := settings.named_references:
        allowed[find_genes(names, training.genes, training.source)] = False
    allowed[required_genes(training, settings)] = False
    return allowed


def preprocess(
    training: Training,
    settings: Settings,
    check: Callable[[], None] = lambda: None,
) -> Preprocessed:
    """The training samples as the settings have them prepared."""
    if settings.origin:
        panel = np.flatnonzero(allowed_genes(training, settings))
        return Preprocessed(training, settings.transform, check, panel=panel)
    if not settings.reference_genes:
        return Preprocessed(training, settings.transform, check)
    if isinstance(wanted := settings.reference_genes, tuple):
        columns = find_genes(wanted, training.genes, training.source)
        return Preprocessed(training, settings.transform, check, columns)
    eligible = allowed_genes(training, settings)
    eligible[match_genes(settings.gene_list, training.genes)[0]] = False
    return Preprocessed(training, settings.transform, check, (wanted, eligible))


def check_discovery(training: Training, settings: Settings) -> None:
    """Refuse, before any work, what no search could do."""
    require_installed(settings)
    training.require_learnable()
    if settings.named_references:
        preprocess(training, settings)
    n_genes, n_allowed = len(training.genes), int(allowed_genes(training, settings).sum())
    reason = f"it has {n_genes}" + (f", of which {n_allowed} may be chosen" * (n_allowed < n_genes))
    _require_genes(training, settings, n_allowed, reason)
    if (most := FILTERS[settings.filter].most_samples) and len(training) > most:
        raise InputError(
            f"{FILTERS[settings.filter].title} compares all pairs of samples and takes {most:,} at "
            f"most, but {training.source} has {len(training):,}. Choose another filter.",
            "filter",
        )
    n_candidates = n_allowed if settings.filter == "none" else min(n_allowed, settings.n_filtered)
    if settings.uses("population") and settings.population * n_candidates > MOST_COORDINATES:
        raise InputError(
            f"A population of {settings.population:,} over {n_candidates:,} genes is past the "
            f"limit of {MOST_COORDINATES:,} coordinates. Make it smaller, or let fewer genes pass."
        )


def _require_genes(training: Training, settings: Settings, count: int, reason: str) -> None:
    n_required = len(required_genes(training, settings))
    if (size := settings.needed_size) > count + n_required:
        raise InputError(
            f"A panel of {size} genes cannot come from {training.source}: {reason}. Choose a "
            "smaller panel."
        )


def filter_candidates(data: Preprocessed, settings: Settings, *, fill: bool = False) -> Candidates:
    """With `fill`, constant genes make up a shortfall: a fold may lack the one sample in which a
    gene varies, and should then do as well as it can instead of ending the analysis."""
    training = data.training
    usable = UsableGenes(data, allowed_genes(training, settings))
    passed = best_genes(usable, settings.filter, settings.n_filtered)
    if fill and (short := max(settings.sizes, default=1) - len(passed)) > 0:
        passed = np.concatenate([passed, usable.constant_columns[:short]])
    reason = f"only {len(passed)} of the genes that may be chosen vary between samples"
    if settings.reference_genes:
        reason += " and are no reference genes"
    _require_genes(training, settings, len(passed), reason)
    notes = [data.transform.describe()]
    if usable.n_constant:
        notes.append(f"Genes left out because they are constant or empty: {usable.n_constant:,}.")
    columns = np.concatenate([passed, required_genes(training, settings)])
    by_class = FITNESSES[settings.fitness].sorted_by_class
    order = np.argsort(training.y, kind="stable") if by_class else slice(None)
    by_gene, spreads = padded_zeros(len(columns), len(training)), np.empty(len(columns))
    for part in slices(len(columns), len(training), least=128):
        data.check()
        scores, scaling = data.select(columns[part], settings.standardise)
        by_gene[part, : len(training)], spreads[part] = scores[order].T, scaling.deviations
    candidates = Candidates(
        by_gene=by_gene,
        spreads=spreads,
        y=training.y[order],
        columns=columns,
        genes=[training.genes[column] for column in columns.tolist()],
        n_required=len(columns) - len(passed),
        notes=tuple(notes),
        adjustment=data.shared(score_tests)[0][0].adjustment if settings.regresses else None,
    )
    if FITNESSES[settings.fitness].leave_one_out:
        return candidates
    fitness = candidates.smooth_fitness()
    if training.studies is not None:
        targets = candidates.adjustment.targets if candidates.adjustment else None
        fitness.gaps *= agreement(candidates.scores, training.studies, candidates.y, targets)
    return replace(candidates, quadratic=fitness)
