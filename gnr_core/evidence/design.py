"""The study's design, worked out from data and settings and checked before any work."""

from dataclasses import dataclass, replace

import numpy as np

from gnr_core.config.settings import Settings
from gnr_core.data.dataset import Dataset
from gnr_core.data.gene_names import find_genes, match_genes
from gnr_core.data.training import Training
from gnr_core.evidence.batches import Batches, find_batches
from gnr_core.evidence.held_out import Validation
from gnr_core.outcomes.positive_class import positive_class
from gnr_core.phrases import first_few
from gnr_core.search.candidates import check_discovery
from gnr_core.study.patients import find_patients


@dataclass(frozen=True, eq=False)
class Design:
    training: Training
    validation: Validation | None
    batches: Batches | None
    positive: str | None
    notes: tuple[str, ...]


def design_study(data: Dataset, settings: Settings) -> Design:
    """Raises `InputError` for whatever could not be analysed."""
    training, notes = Training.of(data, settings.classes), []
    patients, reasons = find_patients(data, settings.groups)
    training = replace(training, patients=patients[training.rows])
    if (n_patients := len(np.unique(training.patients))) < len(training):
        notes.append(
            f"Going by {' and '.join(reasons)}, the {len(training)} samples come from "
            f"{n_patients} patients. Each patient's samples are held out together."
        )
    if len(training) < data.n_samples:
        notes.append(
            f"Samples left out for want of a compared class: {data.n_samples - len(training)}."
        )

    batches = find_batches(data, training, settings.batch)
    validation = Validation(training, settings, batches) if settings.validate else None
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
    positive = positive_class(data, training.classes, settings.positive)
    if positive and not settings.positive:
        notes.append(
            f"A positive test is taken to mean '{positive}'; you can change that (--positive)."
        )
    return Design(training, validation, batches, positive, tuple(notes))
