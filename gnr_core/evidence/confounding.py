"""Whether held-out predictions still work among samples that are alike in a suspected artefact."""

import msgspec


class Confounder(msgspec.Struct, frozen=True, kw_only=True):
    """Something that goes with the outcome and could pass for it.

    Attributes
    ----------
    name
        As a phrase, such as "the batches in 'plate'" or "the samples' overall level".
    overall, within
        The concordance (for classes, the AUC) of held-out predictions over all pairs of samples,
        and over the pairs that are alike in this respect. None if no such pair differs in outcome.
    survives
        The signal is there among such pairs too.
    """

    name: str
    overall: float
    within: float | None
    survives: bool
