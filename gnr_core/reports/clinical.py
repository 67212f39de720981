"""What a clinician is told of a panel. The page, the HTML report and the PDF only lay it out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd

from gnr_core.annotation import Annotations
from gnr_core.phrases import in_words
from gnr_core.reports import external
from gnr_core.reports.added_value import added_value_block, together
from gnr_core.reports.kinds import reporter
from gnr_core.reports.kinds.classes import in_practice
from gnr_core.reports.scenario import Scenario
from gnr_core.reports.sections import Block, Summary
from gnr_core.reports.style import shortened
from gnr_core.reports.verdicts import LOOKS
from gnr_core.reports.wording import (
    caveat,
    covariate_names,
    gene_title,
    sentences,
)
from gnr_core.result import Result
from gnr_core.study.findings import Finding

MOST_GENES = 10


def has_predictive_values(result: Result) -> bool:
    if result.external:
        return reporter(result).takes_scenario and result.external[0].standing == "confirmed"
    return reporter(result).takes_scenario and result.verdict_level == "signal"


def clinical_summary(
    result: Result, annotations: Annotations, scenario: Scenario | None = None
) -> Summary:
    kind, scenario = reporter(result), scenario or Scenario()
    genes = "one gene" if len(result.panel) == 1 else f"{len(result.panel)} genes"
    known = covariate_names(result)
    aim = kind.aim(scenario)
    verdict, look = result.verdict, LOOKS[result.verdict_level]
    if result.external:
        verdict, look = result.external[0].verdict, external.STANDINGS[result.external[0].standing]
        blocks = list(_on_new_patients(result, scenario))
    elif result.held_out:
        first, *others = kind.blocks(result.held_out, scenario)
        first = replace(first, text=sentences(first.text, together(result)))
        blocks = [first, *others]
    else:
        text = "This is not known. Without a held-out estimate there are no figures to give."
        blocks = [Block("How often is it right?", text)]
    if result.held_out and result.added_value:
        blocks.append(added_value_block(result, result.held_out.metric, result.added_value))
    return Summary(
        question=f"Can {genes} help to {aim}, beyond {known}?" if known else f"Can {genes} {aim}?",
        cohort=_cohort(result),
        verdict=verdict,
        look=look,
        blocks=(*blocks, _genes(result, annotations)),
    )


def _on_new_patients(result: Result, scenario: Scenario) -> Iterator[Block]:
    """The external figures take the place of the internal ones, which would outshine them."""
    first = result.external[0]
    if performance := external.class_performance(first):
        prevalence, condition = scenario.settled(result)
        yield external.estimates_block(first, condition)
        if has_predictive_values(result):
            rates = next(each for each in performance.classes if each.name == condition)
            yield in_practice(result, performance, rates, prevalence, assumed=False)
    else:
        yield external.estimates_block(first)
        yield from islice(external.figure_blocks(first), 1)
    if result.external[1:]:
        yield Block(
            "Every cohort that it was tested on", table=external.cohorts_table(result.external)
        )
    if result.verdict_level != "signal":  # Whose words would vouch for it, whatever came after.
        yield Block("Before that, in the cohort that it was found in", result.verdict)


def _cohort(result: Result) -> str:
    cohort, tested = result.cohort, result.held_out or result.not_held_out
    patients = ""
    if tested and tested.n_patients < len(cohort.samples):
        patients = f" from {tested.n_patients:,} patients"
    elif tested:
        patients = ", taken to be one for each patient"
    # Of the study check, a clinician needs to know who and what was not counted.
    left_out = (f for f in result.findings if f.notable and f.topic in ("samples", "columns"))
    return sentences(
        f"{len(cohort.samples):,} samples{patients}: {reporter(result).makeup}. The panel was "
        f"chosen from {cohort.n_genes:,} genes in {shortened(cohort.source, 80)}.",
        *map(_briefly, left_out),
    )


def _briefly(finding: Finding) -> str:
    """A list of samples that follows the reason is of no use to a clinician."""
    reason, listing, _ = finding.text.partition(": '")
    brief = listing and finding.topic == "samples"
    return sentences(f"{reason}." if brief else finding.text, finding.action)


def _genes(result: Result, annotations: Annotations) -> Block:
    pairs = list(zip(annotations.genes, reporter(result).effects(), strict=True))
    table = pd.DataFrame(
        {
            "Gene": gene_title(gene),
            "Name": shortened(gene.name, 60),
            "Direction": effect.direction,
        }
        for gene, effect in pairs[:MOST_GENES]
    )
    note = sentences("Directions are those in the samples that chose the genes.", caveat(result))
    if any("? (" in title for title in table["Gene"]):
        note += " A symbol with a question mark is uncertain."
    if references := result.model.reference_genes:
        note += f" The test also measures the reference genes {in_words(references)}."
    if pairs[MOST_GENES:]:
        note += f" These are the first {MOST_GENES} of {len(pairs)}; the panel's table has all."
    return Block("The genes", table=table.loc[:, (table != "").any()], note=note)
