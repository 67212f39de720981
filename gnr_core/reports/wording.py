"""Words and formats that the pages, the HTML report and the PDF share."""

from typing import NamedTuple

from gnr_core.annotation import GeneAnnotation
from gnr_core.evidence.permutation import Permutations
from gnr_core.outcomes.intervals import Interval
from gnr_core.reports.style import shortened
from gnr_core.reports.verdicts import LOOKS
from gnr_core.result import Result
from gnr_core.study.cells import LAST_CYCLE

RESEARCH_ONLY = (
    "For research use only. This is not an approved test, and must not guide a patient's care."
)
UNSURE_MATCHES = {"alias": "Matched by alias", "inferred": "Inferred", "ambiguous": "Ambiguous"}


class Score(NamedTuple):
    """A number that is shown large, with what it means."""

    title: str
    value: str
    detail: str = ""
    meaning: str = ""


def percent(share: float) -> str:
    """Whole percentages, except where rounding would turn a rare error into none."""
    if 0.9995 <= share < 1 - 1e-9:
        return "over 99.9%"
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 0.9995 else f"{share:.0%}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def span(interval: Interval, digits: int = 0) -> str:
    return f"{interval[0]:.{digits}%} to {interval[1]:.{digits}%}"


def with_span(rate: float, interval: Interval, digits: int = 0) -> str:
    shown = f"{rate:.{digits}%}" if digits else percent(rate)
    return f"{shown} ({span(interval, digits)})"


def gene_title(gene: GeneAnnotation, most: int = 24) -> str:
    """The symbol, marked if it is a guess, with the name that the matrix has."""
    if gene.symbol in ("", gene.gene):
        return shortened(gene.gene, most)
    doubt = "?" if gene.match in ("ambiguous", "inferred") else ""
    return f"{shortened(gene.symbol, most)}{doubt} ({shortened(gene.gene, most)})"


def gene_links(gene: GeneAnnotation) -> dict[str, str]:
    links = {"NCBI": gene.ncbi_url, "Ensembl": gene.ensembl_url, "GeneCards": gene.genecards_url}
    return {site: url for site, url in links.items() if url}


def gene_facts(gene: GeneAnnotation, direction: str) -> list[str]:
    own_name = f"{gene.gene} in your file" if gene.symbol not in ("", gene.gene) else ""
    return [fact for fact in (direction, own_name, gene.location) if fact]


def gene_terms(gene: GeneAnnotation, most: int = 8) -> dict[str, str]:
    return {
        heading: "; ".join(terms[:most])
        + (f"; and {len(terms) - most} more in the CSV" if terms[most:] else "")
        for heading, terms in (("Processes", gene.processes), ("Pathways", gene.pathways))
        if terms
    }


def subject(result: Result) -> str:
    cohort = result.cohort
    return (
        f"{cohort.source} · {len(cohort.samples):,} samples · {len(result.panel)} of "
        f"{cohort.n_genes:,} genes · {result.settings.title}"
        + (" · stopped early" if result.stopped else "")
    )


def caveat(result: Result) -> str:
    return LOOKS[result.verdict_level].caveat


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def suggested_size(result: Result) -> int | None:
    """Without a signal, the differences between sizes mean nothing."""
    curve = result.size_curve
    return curve.suggested if curve and result.verdict_level == "signal" else None


def count_matches(test: Permutations) -> int:
    """The shuffles that did as well as the real classes."""
    return sum(score >= test.real - 1e-12 for score in test.shuffled)


def is_ct(result: Result) -> bool:
    return result.model.cleaning is not None and result.model.cleaning.assay == "ct"


def expression_title(result: Result) -> str:
    """What the panel's values are after the transform. Higher is always more."""
    transform = result.model.transform
    units = {"log-cpm": " (log2)", "arcsinh": " (arcsinh)", "none": ""}
    unit = f" ({LAST_CYCLE:g} - Ct)" if is_ct(result) else units[transform.kind]
    return ("Normalised" if transform.normaliser and unit else "Expression") + unit


def headline(result: Result) -> Score:
    title = "Held-out balanced accuracy"
    if held_out := result.held_out:
        meaning = (
            f"{caveat(result) or 'The figure to report.'} It is the share of held-out samples "
            "called correctly, averaged over the classes. The whole search was redone "
            f"{len(held_out.folds)} times, each time tested on samples that it had never seen. The "
            "genes differ from one time to the next, so this describes the procedure on your "
            "data, not one list of genes."
        )
        interval = f"95% interval {span(held_out.interval, 1)}"
        return Score(title, f"{held_out.balanced_accuracy:.1%}", interval, meaning)
    if doubtful := result.not_held_out:
        meaning = (
            f"Cross-validation gave {doubtful.balanced_accuracy:.1%}, but that is not held out: "
            "the genes that you imposed may already have seen its test samples. Do not report it "
            "as accuracy."
        )
        return Score(title, "Unknown", meaning=meaning)
    if result.pending:
        return Score(title, "On its way", meaning="The search is being redone in each fold.")
    if result.settings.validate:
        meaning = "The analysis was stopped before every sample had been held out once."
    else:
        meaning = "Testing on held-out samples was turned off. Turn it on and run again."
    return Score(title, "Not tested", meaning=meaning)


def search_score(result: Result) -> Score:
    meaning = (
        "This is not the accuracy to expect: it is measured on the same samples that chose the "
        "genes, and can be high even when the classes are shuffled."
    )
    return Score("Search score", f"{result.search_score:.1%}", meaning=meaning)


def probabilities_note(result: Result) -> str:
    if result.model.weighs_classes_equally:
        return "Probabilities assume equally common classes."
    return (
        "Probabilities are not adjusted to any prevalence. This classifier gives only rough ones, "
        "which lean towards the larger classes."
    )
