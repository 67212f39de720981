"""The locked model: everything needed to call a new sample."""

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.errors import InputError
from gnr_core.files import FORMAT_VERSION
from gnr_core.models.classifiers import Classifier, LinearSvm, Neighbours
from gnr_core.models.profile import Profile
from gnr_core.outcomes.levels import Level
from gnr_core.preprocessing.transforms import Scaling, Transform
from gnr_core.study.cells import Cleaning


class PanelModel(msgspec.Struct, frozen=True, kw_only=True):
    """A transform, a panel, its scaling and a classifier.

    Attributes
    ----------
    genes, columns
        The panel's names, and its positions in the matrix that it was found in.
    cleaning, profile
        Only an analysis's final model has these; the folds get values that are clean already.
    verdict_level, verdict
        Of the analysis that found it. None if the model's file does not say.
    """

    format_version: int = FORMAT_VERSION
    classes: tuple[str, ...]
    genes: tuple[str, ...]
    columns: tuple[int, ...]
    transform: Transform
    scaling: Scaling
    classifier: Classifier
    cleaning: Cleaning | None = None
    profile: Profile | None = None
    verdict_level: Level | None = None
    verdict: str = ""

    @property
    def reference_genes(self) -> tuple[str, ...]:
        return self.transform.references.genes if self.transform.references else ()

    @property
    def measured_genes(self) -> tuple[str, ...]:
        """The genes that every new sample must have."""
        return self.genes + self.reference_genes

    @property
    def weighs_classes_equally(self) -> bool:
        """The papers' SVM and k-NN weigh samples equally, and the other classifiers classes."""
        return not isinstance(self.classifier, LinearSvm | Neighbours)

    def transformed(self, values: Floats) -> Floats:
        """The panel's values after the transform, from raw values with the training columns."""
        values = self.cleaning.apply(values) if self.cleaning else values
        panel = np.take(values, self.columns, axis=1)
        return self.transform.apply(panel, self.transform.sample_factors(values))

    def probabilities(self, values: Floats) -> Floats:
        """Samples by classes, from raw values with the training columns. Rows are independent."""
        return self.classifier.probabilities(self.scaling.apply(self.transformed(values)))

    def decide(self, probabilities: Floats) -> Ints:
        """The decision rule: each sample's class, from the classifier's own probabilities."""
        return np.asarray(probabilities.argmax(axis=-1))

    def calls(self, values: Floats) -> Ints:
        """Each sample's class, from raw values with the training columns."""
        return self.decide(self.probabilities(values))


def profile_of(model: PanelModel) -> Profile:
    if model.profile is None:
        raise InputError(
            "The model holds no description of its training samples, so new samples cannot be "
            "checked against it. Use the model of a whole analysis (gnr run)."
        )
    return model.profile
