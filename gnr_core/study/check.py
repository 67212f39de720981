"""The steps of the study check, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats
from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import match_genes
from gnr_core.errors import InputError
from gnr_core.outcomes.record import OutcomeRecord
from gnr_core.outcomes.training import Scale, Training
from gnr_core.phrases import counted, listed
from gnr_core.study.assay import settle_assay
from gnr_core.study.batches import Batches, Suspect, check_sheet
from gnr_core.study.cells import Cleaning, find_cleaning, missing_codes, without_wild_cells
from gnr_core.study.columns import find_genes_among_columns
from gnr_core.study.findings import TOPICS, Finding
from gnr_core.study.levels import check_levels
from gnr_core.study.outcome import describe_outcome, settle_outcome, with_covariates
from gnr_core.study.patients import Patients, find_patients
from gnr_core.study.samples import failed_samples, stray_normal_tissue, unlogged_samples
from gnr_core.study.similarity import Similarity
from gnr_core.study.summaries import evenly


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """
    Attributes
    ----------
    data
        The same samples and columns, with cleaned values: Ct has become expression.
    training
        The samples and genes that may be learnt from, with their patients and their scale.
    patients, batches, suspects
        For the samples of `training`.
    """

    data: Dataset
    training: Training
    outcome: OutcomeRecord
    cleaning: Cleaning
    patients: Patients
    batches: Batches | None
    suspects: tuple[Suspect, ...]
    findings: tuple[Finding, ...]


def check_study(data: Dataset, settings: Settings | None = None, *, ask: bool = True) -> Study:
    """Settle what the numbers are and which samples are independent. Raises `InputError`.

    Where the values leave a question open, `ask` raises `AmbiguityError`; without it, the values
    are taken at face value.
    """
    settings = settings or Settings()
    training, outcome, outcome_columns, findings = settle_outcome(data, settings)
    codes = missing_codes(data.values)
    assay, on_assay = settle_assay(data, codes, ask=ask)
    cleaning, on_cells = find_cleaning(data.values, assay, settings.clean_cells, codes)
    scale = Scale(assay, floor=cleaning.floor)
    data = _with_values(data, cleaning.apply(data.values))

    is_gene, on_columns = find_genes_among_columns(
        training.with_matrix(data.values),
        _named_genes(data, settings),
        skip_controls=settings.skip_controls,
        logged=scale.logged,
        ask=ask,
    )
    if settings.clean_cells:
        values, on_slips = without_wild_cells(data, assay, is_gene)
        data, on_cells = _with_values(data, values), on_cells + on_slips
    if assay == "counts" and not is_gene.all():
        blanked = tuple((data.genes[at], at) for at in np.flatnonzero(~is_gene).tolist())
        cleaning = msgspec.structs.replace(cleaning, blanked=blanked)
        data = replace(data, values=np.where(is_gene, data.values, np.nan))
    training = replace(training.with_matrix(data.values), set_aside=~is_gene)
    training, on_samples = _without_unfit_samples(data, training, scale, settings.keep)

    similarity = Similarity(training, scale.logged)
    patients = find_patients(
        data, settings.groups, training.rows, similarity if settings.replicates else None
    )
    levels = check_levels(training, scale, settings)
    training, on_covariates = with_covariates(training, data, settings.covariates, outcome_columns)
    settled = {patients.column, *outcome_columns, *(each.name for each in training.covariates)}
    sheet = check_sheet(data, training, similarity, settings.batch, settled)
    if levels.uncorrected is not None:
        sheet.suspects.append(Suspect("the samples' overall level", levels.uncorrected, True))
    findings += [on_assay, patients.finding(), *levels.findings, *on_covariates, *sheet.findings]
    findings += on_columns + on_samples + on_cells + describe_outcome(outcome, training.outcome)
    return Study(
        data=data,
        training=replace(
            training, patients=patients.codes, scale=levels.scale, set_aside=~is_gene | levels.faint
        ),
        outcome=outcome,
        cleaning=cleaning,
        patients=patients,
        batches=sheet.batches,
        suspects=tuple(sheet.suspects),
        findings=tuple(sorted(findings, key=lambda each: list(TOPICS).index(each.topic))),
    )


def _with_values(data: Dataset, values: Floats) -> Dataset:
    return data if values is data.values else replace(data, values=values)


def _named_genes(data: Dataset, settings: Settings) -> Bools:
    """Whatever the user names as a gene is one."""
    named = np.zeros(data.n_genes, bool)
    if names := (*settings.keep, *settings.require, *settings.gene_list):
        named[match_genes(names, data.genes)[0]] = True
        unknown = set(match_genes(settings.keep, data.genes)[1]).difference(data.samples)
        if unknown:
            problem = f"{data.source} has no sample or column {listed(sorted(unknown))} to keep."
            raise InputError(f"{problem} Spell it as the file does.", "keep")
    return named


def _without_unfit_samples(
    data: Dataset, training: Training, scale: Scale, keep: Sequence[str]
) -> tuple[Training, list[Finding]]:
    names = np.array(data.samples, dtype=object)[training.rows]
    some = training.read(genes=evenly(np.flatnonzero(training.is_gene), 300))
    kinds = {
        "Next to no signal in": failed_samples(
            some, training.y, logged=scale.logged, floor=scale.floor
        ),
        "On another scale than the rest:": unlogged_samples(some, logged=scale.logged),
        "Normal tissue, by its TCGA barcode, among the tumours:": stray_normal_tissue(
            names.tolist(), training.y
        ),
    }
    fit, findings = np.ones(len(training), bool), []
    for words, found in kinds.items():
        if unfit := tuple(names[(found := found & ~np.isin(names, keep))]):
            fit &= ~found
            findings.append(
                Finding(
                    topic="samples",
                    text=f"{words} {listed(unfit, 10)}.",
                    action=f"{counted(len(unfit), 'sample')} left out.",
                    option="keep",
                    notable=True,
                    names=unfit,
                )
            )
    if not fit.all():
        training = training.take(np.flatnonzero(fit))
        training.require_learnable()
    return training, findings
