"""The library size of new samples, which must be summed over the same genes as in training."""

import zlib

import msgspec
import numpy as np

from gnr_core.arrays import Floats
from gnr_core.models.profile import Library
from gnr_core.outcomes.training import Training

_BLOCK_SAMPLES = 32
_MOST_NAME_BYTES = 1 << 26


def record_library(training: Training) -> Library:
    reads = np.zeros(len(training.genes))
    for start in range(0, len(training), _BLOCK_SAMPLES):
        counts = np.fmax(training.read(slice(start, start + _BLOCK_SAMPLES)), 0)
        reads += (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)).sum(axis=0)
    shares = reads / max(reads.sum(), 1e-300)
    # A share for each gene would double the file. Within a tier, shares differ twofold at most.
    tiers = np.unique(np.floor(np.log2(np.maximum(shares, 1e-5))), return_inverse=True)[1]
    names = [name for _, name in sorted(zip(tiers.tolist(), training.genes, strict=True))]
    return Library(
        names=zlib.compress(msgspec.json.encode(names), 9),
        tier_sizes=tuple(np.bincount(tiers).tolist()),
        tier_shares=tuple(np.bincount(tiers, shares).round(8).tolist()),
    )


def library_genes(library: Library) -> tuple[tuple[str, ...], Floats]:
    """The genes, and about what share of the reads each had."""
    text = zlib.decompressobj().decompress(library.names, _MOST_NAME_BYTES)
    names = msgspec.json.decode(text, type=tuple[str, ...])
    if sum(library.tier_sizes) != len(names) or min(library.tier_sizes) < 1:
        raise ValueError("the library's tiers do not add up to its genes")
    sizes = np.array(library.tier_sizes)
    return names, np.repeat(library.tier_shares / sizes, sizes)
