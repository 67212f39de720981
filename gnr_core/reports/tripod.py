"""The items of the TRIPOD+AI checklist, with the answers that a run can give."""

import pandas as pd

from gnr_core.phrases import in_words
from gnr_core.reports.added_value import together
from gnr_core.reports.headline import performance_lines
from gnr_core.reports.kinds import reporter
from gnr_core.reports.methods import Methods
from gnr_core.reports.wording import caveat, sentences
from gnr_core.result import Result

SOURCE = (
    "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting "
    "clinical prediction models that use regression or machine learning methods. "
    "BMJ 2024;385:e078378. doi:10.1136/bmj-2023-078378"
)
_ITEMS = (
    "1 2 3a 3b 3c 4 5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 15 "
    "16 17 18a 18b 18c 18d 18e 18f 19 20a 20b 20c 21 22 23a 23b 24 25 26 27a 27b 27c"
)


def tripod_table(result: Result, methods: Methods) -> pd.DataFrame:
    """The items that the run answers, in whole or in part, and what authors must add to each."""
    cohort, tested = result.cohort, result.held_out or result.not_held_out
    kind, known = reporter(result), [each.name for each in result.model.covariates]
    gaps = sum(value is None for row in cohort.panel_values for value in row)
    rows = [
        (
            "4",
            "Objectives",
            "Development of a model" + (", with internal validation." if result.held_out else "."),
            "The clinical aim.",
        ),
        (
            "5a",
            "Data",
            f"{cohort.source}, data hash {result.data_hash}. There was no separate evaluation set.",
            "Where the data come from, and whom they represent.",
        ),
        (
            "7",
            "Data preparation",
            sentences(*cohort.reading_notes, methods.study, methods.preparation),
            "Processing and quality checks before this analysis.",
        ),
        (
            "8a",
            "Outcome",
            kind.definition,
            "How and when it was assessed.",
        ),
        ("9a", "Initial predictors", f"{cohort.n_genes:,} genes. {methods.candidates}", ""),
        (
            "9b",
            "Predictors",
            in_words([*result.panel, *known]) + ".",
            "How and when they were measured.",
        ),
        (
            "11",
            "Missing data",
            "Missing values are replaced by the gene's training mean; the panel's genes had "
            f"{gaps:,}. Samples without an outcome to analyse are left out.",
            "Why any data were omitted.",
        ),
        ("12a", "Use of the data", methods.validation, ""),
        ("12b", "Handling of predictors", methods.preparation, ""),
        ("12c", "Model building", f"{methods.search} {methods.validation}", "The rationale."),
        ("12d", "Clusters", _clusters(result), "Any other clusters, such as hospitals."),
        ("12e", "Performance measures", methods.measures, ""),
        ("13", "Class imbalance", kind.imbalance, ""),
        ("15", "Model output", kind.output, ""),
        ("18f", "Code", f"{methods.software} repeat.sh repeats it.", "Where it is deposited."),
        (
            "20a",
            "Participants",
            f"{len(cohort.samples):,} samples: {kind.makeup}.",
            "The flow of participants before this analysis.",
        ),
        (
            "21",
            "Numbers analysed",
            f"All {len(cohort.samples):,} samples were used for the final model."
            + (f" They count as {tested.n_patients:,} patients." if tested else "")
            + (" Each was held out once in each repeat." if result.held_out else ""),
            "",
        ),
        ("22", "Model specification", "model.json holds the whole model.", "Terms of its reuse."),
        ("23a", "Model performance", _performance(result), "Performance in key subgroups."),
        ("25", "Interpretation", result.verdict, "The context of earlier studies, and fairness."),
    ]
    columns = ["item", "topic", "from_this_run", "for_the_authors_to_add"]
    return pd.DataFrame([row for row in rows if row[2]], columns=columns)


def open_items(table: pd.DataFrame) -> list[str]:
    """The items of which the run knows nothing."""
    return [item for item in _ITEMS.split() if item not in set(table["item"])]


def _clusters(result: Result) -> str:
    if not (check := result.batches):
        return ""
    kind = reporter(result)
    by_batch = result.held_out and result.settings.split == "batches"
    return (
        f"The {len(check.batches)} batches in '{check.column}' were checked against the "
        f"{kind.labels} ({kind.association}, {check.association:.2f})."
        + (" Validation left one batch out at a time." if by_batch else "")
    )


def _performance(result: Result) -> str:
    if not (held_out := result.held_out):
        return ""
    lines = "; ".join(performance_lines(result, held_out))
    return sentences(f"With 95% intervals. {lines}.", together(result), caveat(result))
