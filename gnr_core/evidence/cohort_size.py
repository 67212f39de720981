"""How many new patients it takes to validate a locked panel to a chosen precision."""

import math

import msgspec
import numpy as np

from gnr_core.arrays import Answers, Ints
from gnr_core.errors import InputError
from gnr_core.outcomes.fitting import count_patients
from gnr_core.outcomes.intervals import INDEPENDENT
from gnr_core.outcomes.protocol import Outcome

MARGINS = (0.1, 0.075, 0.05, 0.03, 0.02)
_ENOUGH_SAMPLES = 400  # From here on, an interval shrinks with the square root of their number.
_FEWEST = 30  # Below this, the margin itself is a matter of luck.


class CohortSize(msgspec.Struct, frozen=True):
    """So many patients give a 95% interval that is twice `margin` wide."""

    n_patients: int
    margin: float


class ValidationCohort(msgspec.Struct, frozen=True, kw_only=True):
    """For new patients with the same mix of outcomes, on whom the panel does as it did held out.

    Attributes
    ----------
    sizes
        For the usual margins.
    measured
        The margins of this cohort and of multiples of it, from which any other follows.
    """

    sizes: tuple[CohortSize, ...] = ()
    measured: tuple[CohortSize, ...]

    def patients_for(self, margin: float) -> int:
        """For an interval of about this much either way: 0.05 is 5 points of accuracy."""
        if not 0.001 <= margin < 1:
            raise InputError(
                f"A margin of {margin} is not from 0.001 to 1. For 5 points, give 0.05."
            )
        known = sorted(self.measured, key=lambda each: each.margin)
        margins = np.log([each.margin for each in known])
        # Patients times the squared margin hardly changes, and past the ends is taken not to.
        products = np.log([each.n_patients for each in known]) + 2 * margins
        needed = np.exp(np.interp(np.log(margin), margins, products)) / margin**2
        return max(10 * math.ceil(needed / 10), _FEWEST)


def plan_cohort(outcome: Outcome, patients: Ints, answers: Answers) -> ValidationCohort:
    """From held-out answers, repeats by samples, with the interval that validation would report."""
    measured = []
    for copies in sorted({1, math.ceil(_ENOUGH_SAMPLES / len(patients))}):
        copy, samples = np.divmod(np.arange(copies * len(patients)), len(patients))
        people = patients[samples] * copies + copy
        low, high = outcome.take(samples).metric(answers[:, samples], people, INDEPENDENT).interval
        measured.append(CohortSize(count_patients(people), max((high - low) / 2, 1e-9)))
    cohort = ValidationCohort(measured=tuple(measured))
    sizes = tuple(CohortSize(cohort.patients_for(margin), margin) for margin in MARGINS)
    return msgspec.structs.replace(cohort, sizes=sizes)
