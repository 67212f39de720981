"""Whether the advice on sizes holds: of the panel, of the study and of a validation cohort.

python -m benchmarks.sizes auto|suggested DATA [--seed 0] [--files A,B]
python -m benchmarks.sizes patients [--cohorts 100]
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import RepeatedStratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import FILES
from benchmarks.measuring import load, print_header, print_row
from gnr_core import Settings
from gnr_core.arrays import Ints
from gnr_core.config.catalogue import OUTCOMES, SIZE_LADDER, OutcomeKind
from gnr_core.evidence.cohort_size import plan_cohort
from gnr_core.evidence.held_out import Validation
from gnr_core.evidence.learning_curve import SMALL_GAIN, run_learning_curve
from gnr_core.evidence.verdict import more_patients, weigh
from gnr_core.outcomes import AnyOutcome, Classes, Continuous, HeldOut, Survival
from gnr_core.outcomes.intervals import INDEPENDENT
from gnr_core.outcomes.performance import SizeCalls
from gnr_core.outcomes.training import Training
from gnr_core.search.discovery import calls_by_size, discover, size_calls
from gnr_core.search.size_rule import smoothed_curve, suggest_size
from gnr_core.tasks import Inline, Watcher

AUTO = Settings.from_preset(size="auto", runs=1)
KINDS = tuple(OUTCOMES)
N_GENES, N_TRUE, N_FRESH = 300, 5, 2000


def auto(whole: Training, settings: Settings, learn: Ints, test: Ints) -> tuple[int, SizeCalls]:
    found = discover(whole.take(learn), settings, [0])
    return found.best.size, size_calls(found.models, whole.take(test), test)


def suggested(
    whole: Training, settings: Settings, learn: Ints, test: Ints
) -> tuple[int, SizeCalls]:
    """As an analysis of the samples `learn` would suggest, by forward selection at every size."""
    plan = Validation(training := whole.take(learn), settings)
    parts = [
        calls_by_size(training, each.learn, each.test, settings, [0], Watcher())
        for each in plan.splits
    ]
    answers = {size: plan.by_repeat([part.calls[size] for part in parts]) for size in SIZE_LADDER}
    size = suggest_size(smoothed_curve(training.outcome, training.patients, answers))
    return size, calls_by_size(whole, learn, test, settings, [0], Watcher())


RULES = {"auto": auto, "suggested": suggested}


def panel(folder: Path, files: Sequence[str], seed: int, rule: str) -> None:
    """On the folds of benchmarks/accuracy.py. The rule sees only a fold's training samples."""
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=seed)
    print_header("Data", *map(str, SIZE_LADDER), rule, "Its genes")
    means = []
    for file in files:
        plan = Validation(Training.of(load(folder, file)), AUTO).sharing_transform(Watcher())
        whole, rows = plan.training, []
        for learn, test in folds.split(whole.rows, whole.y):
            size, part = RULES[rule](whole, plan.settings, learn, test)
            truth = whole.outcome.take(test)
            scores = {k: 100 * truth.score(np.array(each))[0] for k, each in part.calls.items()}
            rows.append([*scores.values(), scores[size], size])
        means.append(np.mean(rows, axis=0))
        print_row(file, *(f"{each:.1f}" for each in means[-1]))
    mean = np.mean(means, axis=0)
    print_row("Mean", *(f"{each:.2f}" for each in mean))
    print(f"\nA fixed size of the same mean: {np.interp(mean[-1], SIZE_LADDER, mean[:-2]):.2f}")


def draw(kind: str, n_samples: int, strength: float, rng: Generator) -> Training:
    """A few genes add up to a score, whose standard deviation is `strength` times the noise's."""
    values, rows = rng.normal(size=(n_samples, N_GENES)), np.arange(n_samples)
    score = strength * values[:, :N_TRUE].sum(axis=1) / N_TRUE**0.5
    noisy = score + rng.normal(size=n_samples)
    time, end = rng.exponential(np.exp(-1.3 * score)), rng.exponential(1.5, n_samples)
    outcomes: dict[str, AnyOutcome] = {
        "classes": Classes(1 * (noisy > 0.3 * np.hypot(1, strength)), ("control", "case")),
        "survival": Survival.of(np.minimum(time, end), time < end),
        "continuous": Continuous(noisy),
    }
    genes = [f"G{gene}" for gene in range(N_GENES)]
    return Training(values, rows, outcomes[kind], genes, "simulated", rows)


def validate(training: Training, settings: Settings) -> tuple[Validation, HeldOut]:
    validation = Validation(training, settings)
    held_out = validation.run(Inline())
    assert held_out
    return validation, held_out


def patients(kinds: Sequence[OutcomeKind], n_cohorts: int) -> None:
    """Each piece of advice is followed, with further patients from the same population."""
    print_header(
        "Outcome",
        "Margin for 0.05: median (10% to 90%)",
        "Inconclusive studies settled",
        *(
            f"'{each}': studies, mean gain, under {SMALL_GAIN}"
            for each in ("rising", "level", "unclear")
        ),
    )
    for kind in kinds:
        settings = Settings(runs=1, repeats=2).for_outcome(kind)
        margins, settled, gains = [], [], defaultdict[str, list[float]](list)
        for index in range(n_cohorts):
            rng = np.random.default_rng([KINDS.index(kind), index])
            count, strength = (40, 80, 160, 320, 640)[index % 5], rng.choice([0, 0.6, 1, 1.5, 3])
            everyone, fresh = (draw(kind, N_FRESH * k, strength, rng) for k in (2, 1))
            study = everyone.take(np.arange(count))
            validation, held_out = validate(study, settings)
            level, model = weigh(held_out.metric), discover(study, settings, [0]).model
            if level == "no-signal":
                continue
            if level == "inconclusive":
                more = np.arange(min(count + more_patients(held_out.metric, count), len(everyone)))
                settled.append(weigh(validate(everyone.take(more), settings)[1].metric) != level)
            answers = validation.by_repeat([fold.answers for fold in held_out.folds])
            needed = plan_cohort(study.outcome, study.patients, answers).patients_for(0.05)
            new = draw(kind, needed, strength, rng)
            metric = new.outcome.metric(model.calls(new.read())[None], new.patients, INDEPENDENT)
            margins.append(np.ptp(metric.interval) / 2)
            if curve := run_learning_curve(validation, held_out, Inline()):
                doubled = discover(everyone.take(np.arange(2 * count)), settings, [0]).model
                now, then = (
                    fresh.outcome.score(m.calls(fresh.read()))[0] for m in (model, doubled)
                )
                gains[curve.trend].append(then - now)
        print_row(
            kind,
            "{:.3f} ({:.3f} to {:.3f})".format(*np.quantile(margins, [0.5, 0.1, 0.9])),
            f"{sum(settled)} of {len(settled)}",
            *(
                f"{len(own)}, {np.mean(own):+.3f}, {sum(g < SMALL_GAIN for g in own)}"
                if own
                else "0"
                for own in (gains[trend] for trend in ("rising", "level", "unclear"))
            ),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("advice", choices=(*RULES, "patients"))
    parser.add_argument("data", type=Path, nargs="?", default=Path(), help="a folder of data files")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--files", default=",".join(FILES))
    parser.add_argument("--cohorts", type=int, default=100, help="for each kind of outcome")
    parser.add_argument("--outcomes", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    with threadpool_limits(1):
        if options.advice in RULES:
            panel(options.data, options.files.split(","), options.seed, options.advice)
        else:
            patients(options.outcomes, options.cohorts)
