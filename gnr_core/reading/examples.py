"""The data sets that ship with the project. sample_data/README.md gives their origin."""

from dataclasses import dataclass
from pathlib import Path

from gnr_core.data.dataset import Dataset
from gnr_core.reading import read_dataset

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel carries the data inside the package; a checkout has it at the top level.
FOLDER = (_PACKAGE if (_PACKAGE / "sample_data").is_dir() else _PACKAGE.parent) / "sample_data"


@dataclass(frozen=True, kw_only=True)
class Example:
    """A public data set. `labels` is its sample sheet, if the classes are not in the matrix."""

    key: str
    title: str
    description: str
    credit: str
    matrix: Path
    labels: Path | None = None
    label_column: str = "class"

    def load(self) -> Dataset:
        """Read the example as an upload of the same files would be read."""
        return read_dataset(self.matrix, labels=self.labels, label_column=self.label_column)


EXAMPLES = (
    Example(
        key="leukaemia",
        title="Leukaemia: ALL or AML",
        description=(
            "Microarrays from 38 patients with acute lymphoblastic (ALL) or acute myeloid (AML) "
            "leukaemia. The two differ clearly, so a few genes tell them apart."
        ),
        credit="Golub et al. (1999), Science 286:531. From Bioconductor's multtest, LGPL.",
        matrix=FOLDER / "leukaemia_golub.csv",
    ),
    Example(
        key="all-subtypes",
        title="B-cell ALL: four molecular subtypes",
        description=(
            "Microarrays from 94 patients with B-cell acute lymphoblastic leukaemia, who carry "
            "the BCR/ABL, ALL1/AF4 or E2A/PBX1 fusion, or none of them (NEG). A harder task, "
            "with one class of only five patients."
        ),
        credit="Chiaretti et al. (2004), PMID 14684422. From Bioconductor's ALL, Artistic-2.0.",
        matrix=FOLDER / "all_subtypes.csv",
    ),
    Example(
        key="bladder",
        title="Bladder cancer: a study with batch effects",
        description=(
            "57 cancer, biopsy and normal bladder samples, as Affymetrix probes in rows with a "
            "separate sample sheet. The classes were mostly processed on different dates, so a "
            "panel may detect the batch as well as the disease."
        ),
        credit=(
            "Dyrskjøt et al. (2004), Cancer Research 64:4040. "
            "From Bioconductor's bladderbatch, Artistic-2.0."
        ),
        matrix=FOLDER / "bladder.csv",
        labels=FOLDER / "bladder_samples.csv",
    ),
    Example(
        key="breast-survival",
        title="Breast cancer: survival",
        description=(
            "Microarrays from 115 patients with mostly advanced breast cancer, of whom 38 died "
            "during follow-up. The sample sheet has age, grade and stage, so you can ask whether "
            "a panel adds to them."
        ),
        credit="Sørlie et al. (2003), PNAS 100:8418. From SurvSet, GPL-3.",
        matrix=FOLDER / "breast_survival.csv",
        labels=FOLDER / "breast_survival_samples.csv",
        label_column="death",
    ),
)

TEMPLATE = FOLDER / "template.csv"
