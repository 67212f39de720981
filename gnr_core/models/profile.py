"""What a model remembers of its training samples."""

from typing import Annotated

import msgspec

from gnr_core.arrays import Matrix
from gnr_core.preprocessing.transforms import Scaling


class Landmarks(msgspec.Struct, frozen=True, kw_only=True):
    """Ordinary genes from all over the matrix, whose transformed values show a sample's scale.

    Attributes
    ----------
    usual, reaches
        For each measure of `prediction.shift_checks.scale_measures`: the training samples' median,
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


class Sketches(msgspec.Struct, frozen=True, kw_only=True):
    """One bit of each training sample for each of some variable genes: is it high or low?

    Attributes
    ----------
    means
        Of the genes' transformed values.
    bits, keys, patients
        For each sample: its bits, the hashes of its name and of what tied it to its patient, and
        that patient's number.
    """

    genes: tuple[str, ...] = ()
    means: tuple[float, ...] = ()
    bits: tuple[bytes, ...] = ()
    keys: tuple[bytes, ...] = ()
    patients: tuple[int, ...] = ()


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    """What the training samples were like, to check new ones against.

    Attributes
    ----------
    centres, spreads
        Classes by panel genes: means and standard deviations after the transform. For an outcome
        without classes, thirds of the samples by what the genes predict stand in for them.
    deviations
        Of the panel's transformed values over all classes.
    far
        The distance from every class past which a sample is unlike them.
    extremes, sizes
        The least and the greatest raw value in the panel, and of a sample's mean absolute one.
    correlation
        Between two panel genes within a class, on average. Format 1 gets a typical figure.
    names, values, sketches
        What a training patient is recognised by: hashes of names and of raw values, and bits that
        a replicate shares.
    repeated, gene_order
        The measured genes that were one of several copies of a name, and a hash of all the genes
        in their order, which is all that tells copies apart.
    ranges, longest
        The least and the greatest number of each covariate, and the longest follow-up.
    homonyms
        The covariates and outcome columns that share their name with a gene, as ALB may.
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
    correlation: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.15
    sketches: Sketches = Sketches()
    patient_column: str | None = None
    ranges: tuple[tuple[float, float], ...] = ()
    longest: float = 0.0
    homonyms: tuple[str, ...] = ()
    positive: str | None = None  # Of two classes, the one that a positive test means.
