"""Which samples come from one patient, and so must stay on one side of every split."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from gnr_core.arrays import Ints
from gnr_core.data.dataset import Dataset
from gnr_core.study.sheet import PATIENT, find_column

_TCGA_PATIENT = re.compile(r"TCGA[-._]([A-Z0-9]{2})[-._]([A-Z0-9]{4})(?![A-Z0-9])", re.IGNORECASE)
_SPECIMEN = re.compile(r"(?<=\d)[-_. a-z]+$")


def _pairs(names: Sequence[str], labels: Sequence[str | None]) -> list[str | None]:
    """Where a patient column names specimens, as 12T and 12N do, the part that a pair shares."""
    stems = [_SPECIMEN.sub("", name) for name in names]
    classes = Counter(stem for stem, _ in set(zip(stems, labels, strict=True)))
    return [stem if classes[stem] > 1 else None for stem in stems]


def find_patients(data: Dataset, column: str | None) -> tuple[Ints, list[str]]:
    """Number each sample's patient, and say what tied samples together.

    Samples belong together if they share a value of `column`, a TCGA patient, or all their values.
    """
    barcodes = [_TCGA_PATIENT.search(sample) for sample in data.samples]
    ties: dict[str, Iterable[Hashable]] = {
        "TCGA barcodes": [match and "-".join(match.groups()).upper() for match in barcodes],
        "identical values": data.sample_hashes,
    }
    if column := find_column(data, column, PATIENT):
        names = [cell.strip().casefold() for cell in data.sheet[column]]
        ties[f"the column '{column}'"] = names
        ties[f"the column '{column}' without its closing letters"] = _pairs(names, data.labels)
    patients, reasons = np.arange(data.n_samples), []
    for reason, keys in ties.items():
        before, first = patients.copy(), dict[Hashable, int]()
        for sample, key in enumerate(keys):
            if key and (other := first.setdefault(key, sample)) != sample:
                patients[patients == patients[sample]] = patients[other]
        if not np.array_equal(before, patients):
            reasons.append(reason)
    return np.unique(patients, return_inverse=True)[1], reasons
