"""The study check's findings and the tests of suspected artefacts, as every output lists them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from gnr_core.study.findings import TOPICS, Finding

if TYPE_CHECKING:
    from gnr_core.evidence.confounding import Confounder
    from gnr_core.result import Result


class Check(NamedTuple):
    topic: str
    text: str
    notable: bool
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.topic}: {self.text}"


def finding_checks(findings: Iterable[Finding]) -> list[Check]:
    return [
        Check(
            TOPICS[each.topic],
            f"{each.text} {each.action}".strip(),
            each.notable,
            (each.option,) if each.option else (),
        )
        for each in findings
    ]


def artefact_checks(result: "Result") -> list[Check]:
    """None where there is no signal for an artefact to explain."""
    if result.verdict_level not in ("signal", "confounded"):
        return []
    return [Check("Artefacts", _artefact(each), not each.survives) for each in result.confounders]


def study_checks(result: "Result") -> list[Check]:
    return finding_checks(result.findings) + artefact_checks(result)


def _artefact(suspect: "Confounder") -> str:
    answer = "is not explained by" if suspect.survives else "cannot be told from an effect of"
    if suspect.within is None:
        reason = "there are outcomes that never meet among samples that are alike in this respect"
    else:
        reason = (
            f"the held-out AUC is {suspect.overall:.2f} over all samples, and "
            f"{suspect.within:.2f} among those that are alike in this respect"
        )
    return f"The signal {answer} {suspect.name}: {reason}."
