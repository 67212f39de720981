"""The study's design, worked out from data and settings and checked before any work."""

from dataclasses import dataclass

import msgspec

from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import find_genes, match_genes
from gnr_core.errors import InputError
from gnr_core.evidence.held_out import Validation
from gnr_core.phrases import first_few
from gnr_core.preprocessing.studies import standardise_studies
from gnr_core.search.candidates import check_discovery
from gnr_core.search.cutoffs import settle_targets, too_few
from gnr_core.study import Study, check_study
from gnr_core.study.positive_class import positive_class


@dataclass(frozen=True, eq=False)
class Design:
    """`settings` are those that were asked for, with steps that can serve the outcome."""

    study: Study
    settings: Settings
    validation: Validation | None
    positive: str | None
    notes: tuple[str, ...]


def design_study(data: Dataset, settings: Settings, *, ask: bool = True) -> Design:
    """Raises `InputError` for whatever could not be analysed."""
    study, notes = check_study(data, settings, ask=ask), []
    if study.scales:
        if settings.reference_genes or settings.transform not in ("auto", "none"):
            raise InputError(
                "Each of several studies is put on its own scale, so they can share no transform "
                "or reference genes. Find the panel without, and then transfer it to your assay.",
                "transform",
                "reference_genes",
            )
        study = standardise_studies(study, settings.transform)
        settings = msgspec.structs.replace(settings, split="batches", repeats=None)
    training = study.training
    settings, classes = settings.for_outcome(training.outcome.kind), training.outcome.names
    named, settings = settings.positive, settle_targets(settings, data, training)
    of_classes = training.outcome.kind == "classes"
    if others := of_classes and sum(label not in classes for label in data.labels):
        notes.append(f"Samples left out for want of a compared class: {others}.")

    validation = Validation(training, settings, study.batches) if settings.validate else None
    if validation:
        validation.check()
        if (runs := validation.fold_settings.runs) < settings.runs:
            notes.append(
                f"To save time, each fold makes {runs} run(s) of each size, where the final panel "
                f"has {settings.runs}."
            )
    check_discovery(training, settings)
    if settings.gene_list:
        find_genes(settings.gene_list, data.genes, data.source)
    for purpose, names in (("exclude", settings.exclude), ("restrict to", settings.restrict)):
        if names and (unknown := match_genes(names, data.genes)[1]):
            listed = first_few(unknown, 5)
            notes.append(f"The data lacks {len(unknown)} of the genes to {purpose}: {listed}.")
    positive = positive_class(data, classes, settings.positive) if of_classes else None
    if positive and not named:
        notes.append(f"A positive test is taken to mean '{positive}'; you can change that.")
    notes += too_few(settings, training)
    return Design(study, settings, validation, positive, tuple(notes))
