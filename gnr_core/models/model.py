"""The locked model: everything needed to call a new sample."""

import msgspec
import numpy as np

from gnr_core.arrays import Floats
from gnr_core.errors import InputError
from gnr_core.models.classifiers import Classifier, LinearSvm, Matrix, Neighbours
from gnr_core.preprocessing.transforms import Scaling, Transform

FORMAT_VERSION = 1


class Landmarks(msgspec.Struct, frozen=True, kw_only=True):
    """Ordinary genes from all over the matrix, whose transformed values show a sample's scale.

    Attributes
    ----------
    usual, reaches
        For each measure of `prediction.likeness.scale_measures`: the training samples' median,
        and how far from it samples like them lie.
    whole
        Their raw values were whole numbers, as read counts are.
    """

    genes: tuple[str, ...]
    scaling: Scaling
    usual: tuple[float, ...]
    reaches: tuple[float, ...]
    whole: bool


class Library(msgspec.Struct, frozen=True, kw_only=True):
    """The genes whose counts add up to a sample's library size.

    Attributes
    ----------
    names
        A JSON list, deflated, in tiers of about equal abundance.
    tier_sizes, tier_shares
        The number of genes in each tier, and their share of the training samples' reads.
    """

    names: bytes
    tier_sizes: tuple[int, ...]
    tier_shares: tuple[float, ...]


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """What the training samples were like, to check new ones against.

    Attributes
    ----------
    centres, spreads
        Classes by panel genes: means and standard deviations after the transform.
    deviations
        Of the panel's transformed values over all classes.
    far
        The distance from every class past which a sample is unlike them.
    extremes, sizes
        The least and the greatest raw value in the panel, and of a sample's mean absolute one.
    names, values
        Hashes by which a training sample is recognised.
    repeated, gene_order
        The measured genes that were one of several copies of a name, and a hash of all the genes
        in their order, which is all that tells copies apart.
    """

    source: str
    class_sizes: tuple[int, ...]
    centres: Matrix
    spreads: Matrix
    deviations: tuple[float, ...]
    far: float
    extremes: tuple[float, float]
    sizes: tuple[float, float]
    landmarks: Landmarks | None
    library: Library | None
    names: bytes
    values: bytes
    repeated: tuple[str, ...]
    gene_order: bytes


class PanelModel(msgspec.Struct, frozen=True, kw_only=True):
    """A transform, a panel, its scaling and a classifier.

    Attributes
    ----------
    genes, columns
        The panel's names, and its positions in the matrix that it was found in.
    profile
        Only an analysis's final model has one; those of the folds have no use for it.
    """

    format_version: int = FORMAT_VERSION
    classes: tuple[str, ...]
    genes: tuple[str, ...]
    columns: tuple[int, ...]
    transform: Transform
    scaling: Scaling
    classifier: Classifier
    profile: Profile | None = None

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
        panel = np.take(values, self.columns, axis=1)
        return self.transform.apply(panel, self.transform.sample_factors(values))

    def probabilities(self, values: Floats) -> Floats:
        """Samples by classes, from raw values with the training columns. Rows are independent."""
        return self.classifier.probabilities(self.scaling.apply(self.transformed(values)))


def profile_of(model: PanelModel) -> Profile:
    if model.profile is None:
        raise InputError(
            "The model holds no description of its training samples, so new samples cannot be "
            "checked against it. Use the model of a whole analysis (gnr run)."
        )
    return model.profile
