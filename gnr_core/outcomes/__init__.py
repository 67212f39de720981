"""What is to be predicted, and how predictions of it are scored.

A new kind is a module that meets `protocol.Outcome`, and a member of each union here.
"""

from typing import TypeAlias

from gnr_core.outcomes.classes import Classes, ClassPerformance, Softmax
from gnr_core.outcomes.continuous import Continuous, ContinuousPerformance, Identity
from gnr_core.outcomes.survival import Hazard, Survival, SurvivalPerformance

AnyOutcome: TypeAlias = Classes | Survival | Continuous
AnyLink: TypeAlias = Softmax | Hazard | Identity
HeldOut: TypeAlias = ClassPerformance | SurvivalPerformance | ContinuousPerformance

__all__ = ["AnyLink", "AnyOutcome", "Classes", "Continuous", "HeldOut", "Survival"]
