"""What the calls at a cut-off reached on held-out samples, as the verdict tells it."""

from collections.abc import Iterator

from gnr_core.config.settings import Settings
from gnr_core.outcomes import HeldOut
from gnr_core.outcomes.classes import ClassPerformance, ClassResult
from gnr_core.outcomes.cutoff import aim


def positive_rates(held_out: HeldOut | None, positive: str | None) -> ClassResult | None:
    """None unless two classes were validated."""
    if not isinstance(held_out, ClassPerformance) or len(held_out.classes) != 2:
        return None
    return next((each for each in held_out.classes if each.name == positive), None)


def on_targets(held_out: HeldOut | None, settings: Settings) -> Iterator[str]:
    if not (settings.targets and (rates := positive_rates(held_out, settings.positive))):
        return
    reached = {
        "sensitivity": (rates.sensitivity, *rates.sensitivity_interval),
        "specificity": (rates.specificity, *rates.specificity_interval),
    }
    figures = " and ".join(
        "{} {:.0%} ({:.0%} to {:.0%})".format(name, *each) for name, each in reached.items()
    )
    grey = held_out.indeterminate if isinstance(held_out, ClassPerformance) else 0
    aside = f", with {grey:.0%} of samples indeterminate, which count against neither" * bool(grey)
    yield (
        f"Those figures leave the cut-off aside. Set for {aim(settings.targets)}, the "
        f"test had {figures} on held-out samples{aside}."
    )
    for name, target in settings.targets.items():
        if reached[name][-1] < target:
            yield f"The {name} falls clearly short of its target."
