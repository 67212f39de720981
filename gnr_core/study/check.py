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
from gnr_core.outcomes.record import CLASSES, OutcomeRecord
from gnr_core.outcomes.training import Scale, Training
from gnr_core.phrases import counted, in_words, listed
from gnr_core.study.assay import settle_assay
from gnr_core.study.batches import Batches, Suspect, check_sheet
from gnr_core.study.cells import (
    Cleaning,
    find_cleaning,
    missing_codes,
    to_last_cycle,
    without_wild_cells,
)
from gnr_core.study.columns import find_genes_among_columns
from gnr_core.study.findings import TOPICS, Finding
from gnr_core.study.levels import check_levels
from gnr_core.study.outcome import describe_outcome, settle_outcome, with_covariates
from gnr_core.study.patients import Patients, find_patients
from gnr_core.study.samples import failed_samples, stray_normal_tissue, unlogged_samples
from gnr_core.study.similarity import Similarity
from gnr_core.study.studies import find_studies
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
    scales
        Of each study, where there are several. They are then the batches.
    """

    data: Dataset
    training: Training
    outcome: OutcomeRecord = CLASSES
    cleaning: Cleaning
    patients: Patients
    batches: Batches | None = None
    suspects: tuple[Suspect, ...] = ()
    scales: tuple[Scale, ...] = ()
    findings: tuple[Finding, ...]


def check_study(data: Dataset, settings: Settings | None = None, *, ask: bool = True) -> Study:
    """Settle what the numbers are and which samples are independent. Raises `InputError`.

    Where the values leave a question open, `ask` raises `AmbiguityError`; without it, the values
    are taken at face value.
    """
    settings = settings or Settings()
    training, outcome, outcome_columns, findings = settle_outcome(data, settings)
    studies = find_studies(data, training, settings.study_column)
    if studies:
        study = _check_each(data, training, studies, settings, ask)
    else:
        study, similarity = _check_values(data, training, settings, ask)
    training, on_covariates = with_covariates(
        study.training, data, settings.covariates, outcome_columns
    )
    findings += [*study.findings, *on_covariates, *describe_outcome(outcome, training.outcome)]
    if not studies:
        settled = {study.patients.column, *outcome_columns, *(c.name for c in training.covariates)}
        sheet = check_sheet(data, training, similarity, settings.batch, settled)
        study = replace(study, batches=sheet.batches, suspects=(*sheet.suspects, *study.suspects))
        findings += sheet.findings
    findings.sort(key=lambda each: list(TOPICS).index(each.topic))
    return replace(study, training=training, outcome=outcome, findings=tuple(findings))


def _check_values(
    data: Dataset, training: Training, settings: Settings, ask: bool
) -> tuple[Study, Similarity]:
    """Of samples that were all measured in one way."""
    codes = missing_codes(data.values)
    assay, on_assay = settle_assay(data, codes, ask=ask)
    cleaning, on_cells = find_cleaning(data.values, assay, settings.clean_cells, codes)
    if settings.origin:
        cleaning = to_last_cycle(cleaning, data.values)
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
    scale, faint, level, on_levels = check_levels(training, scale, settings)
    study = Study(
        data=data,
        training=replace(
            training, patients=patients.codes, scale=scale, set_aside=~is_gene | faint
        ),
        cleaning=cleaning,
        patients=patients,
        suspects=() if level is None else (Suspect("the samples' overall level", level, True),),
        findings=(on_assay, patients.finding(), *on_levels, *on_columns, *on_samples, *on_cells),
    )
    return study, similarity


def _check_each(
    data: Dataset, training: Training, studies: Batches, settings: Settings, ask: bool
) -> Study:
    """Each study by itself. Leaving it out is then the test of everything that sets it apart."""
    values, set_aside = data.values.copy(), np.zeros(data.n_genes, bool)
    patients, scales, findings = np.full(len(training), -1), [], []
    for code, name in enumerate(studies.names):
        members = np.flatnonzero(studies.codes == code)
        own = replace(data.take(training.rows[members].tolist()), source=name)
        samples = replace(
            training.take(members).with_matrix(own.values),
            rows=np.arange(len(members)),
            source=name,
        )
        elsewhere = set(data.samples).difference(own.samples)
        keep = tuple(each for each in settings.keep if each not in elsewhere)
        one = _check_values(own, samples, msgspec.structs.replace(settings, keep=keep), ask)[0]
        values[training.rows[members]] = one.data.values
        patients[members[one.training.rows]] = patients.max() + 1 + one.patients.codes
        set_aside |= ~one.training.is_gene
        scales.append(one.training.scale or Scale("log-scale"))
        findings += [
            msgspec.structs.replace(each, text=f"{name}: {each.text}")
            for each in one.findings
            if each.notable or each.topic == "assay"
        ]
    kept = np.flatnonzero(patients >= 0)
    # Ids such as P1 recur between studies. Barcodes and identical values still mean one patient.
    tied = find_patients(data, "", training.rows[kept]).joined(patients[kept])
    sizes = [
        f"{n} ({count})"
        for n, count in zip(studies.names, np.bincount(studies.codes[kept]), strict=True)
    ]
    finding = Finding(
        topic="studies",
        text=f"By '{studies.column}', the samples were measured apart: {in_words(sizes)}.",
        action="Each is put on its own scale, and tested by panels that were found without it.",
        option="study_column",
        notable=True,
    )
    return Study(
        data=replace(data, values=values),
        training=replace(
            training.take(kept).with_matrix(values),
            patients=tied.codes,
            set_aside=set_aside,
            studies=studies.codes[kept],
        ),
        cleaning=Cleaning(assay="log-scale", by_study=True),
        patients=tied,
        batches=replace(studies, codes=studies.codes[kept]),
        scales=tuple(scales),
        findings=(finding, *findings),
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
