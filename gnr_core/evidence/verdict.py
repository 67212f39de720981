"""The evidence in plain words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gnr_core.evidence.baselines import Baseline
from gnr_core.evidence.batches import BatchCheck
from gnr_core.evidence.held_out import HeldOut
from gnr_core.evidence.permutation import Permutations
from gnr_core.outcomes.levels import Level

SIGNIFICANT = 0.05


class Verdict(NamedTuple):
    level: Level
    text: str


def judge(
    *,
    held_out: HeldOut | None,
    doubt: str | None,
    permutations: Permutations | None,
    baselines: Sequence[Baseline],
    batches: BatchCheck | None,
    by_batch: bool,
) -> Verdict:
    """`doubt` says why the genes that the user imposed cannot count as held out."""
    confounded = batches is not None and batches.confounded
    level: Level
    if doubt:
        level = "not-held-out"
        text = (
            f"There is no held-out estimate: the genes that you imposed on the search {doubt}, "
            "so any figure from this data may be too good. Test the panel on new samples."
        )
    elif held_out is None:
        level = "untested"
        text = (
            "This panel has not been tested on held-out samples, so nothing is known about how "
            "it would do on new patients."
        )
    else:
        level, text = _signal(held_out, permutations, confounded and not by_batch, by_batch)
    sentences = [text]
    if batches and confounded:
        remedy = "" if by_batch else " Validate by leaving one batch out."
        sentences.append(
            f"The classes are confounded with the batches in '{batches.column}', so a panel may "
            f"detect how samples were processed and not their biology.{remedy}"
        )
    if level in ("signal", "confounded"):
        sentences += _winners(baselines)
    return Verdict(level, " ".join(sentences))


def _signal(
    held_out: HeldOut, permutations: Permutations | None, confounded: bool, by_batch: bool
) -> Verdict:
    low, high = held_out.interval
    figure = (
        f"{held_out.balanced_accuracy:.0%} balanced accuracy on held-out "
        f"{'batches' if by_batch else 'samples'} (95% interval {low:.0%} to {high:.0%}), where "
        f"guessing gives {held_out.chance:.0%}"
    )
    luck = permutations is not None and permutations.p > SIGNIFICANT
    test = ""
    if permutations:
        finding = "often did as well" if luck else "did not do as well"
        test = f" Shuffled classes {finding} (p = {permutations.p:.2f})."
    if luck or low <= held_out.chance:
        opening = "There is no evidence of signal: panels found this way reached"
        return Verdict("no-signal", f"{opening} {figure}.{test if luck else ''}")
    if confounded:
        return Verdict("confounded", f"Do not rely on this result yet. It reached {figure}.{test}")
    opening = "Panels found this way tell the classes apart in new samples: they reached"
    return Verdict("signal", f"{opening} {figure}.{test}")


def _winners(baselines: Sequence[Baseline]) -> Iterator[str]:
    for each in baselines:
        if not each.doubt and each.lead > 0:
            margin = "clearly better" if each.lead_interval[0] > 0 else "better, within the noise"
            yield f"{each.title} ({each.n_genes}) did {margin}: {each.balanced_accuracy:.1%}."
