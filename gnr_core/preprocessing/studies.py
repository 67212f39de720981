"""Several studies on one scale."""

from dataclasses import replace

import numpy as np

from gnr_core.outcomes.training import Scale
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.study import Study


def standardise_studies(study: Study, transform: str) -> Study:
    """Each study through its own transform, as z-scores within it.

    No study sees another or any outcome. So one that is left out has had just what a new cohort
    gets when it is standardised for prediction.
    """
    training = study.training
    if training.studies is None:
        return study
    values = np.full_like(study.data.values, np.nan)
    for code, scale in enumerate(study.scales):
        own = replace(training.take(np.flatnonzero(training.studies == code)), scale=scale)
        for genes, scores, _ in Preprocessed(own, transform).blocks():
            values[own.rows, genes] = scores
    training = replace(training.with_matrix(values), scale=Scale("log-scale"))
    return replace(study, data=replace(study.data, values=values), training=training)
