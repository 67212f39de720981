"""One contract for every algorithm."""

from itertools import combinations, product

import numpy as np
import pytest

from gnr_core import InputError, Settings, analyse, read_dataset
from gnr_core.config.catalogue import ALGORITHMS, CHOICES
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.fitness import LEAVE_ONE_OUT
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers import OPTIMIZERS, search
from gnr_core.search.scoring import find_genes
from gnr_core.tasks import Stopped
from tests.search.test_svm import oracle
from tests.synthetic import planted, quick

DATA = planted(45, 24, 3, effect=1.5)
X, Y = DATA.values, np.unique(DATA.y, return_inverse=True)[1]
every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def settings_for(algorithm, **changes):
    values = {"algorithm": algorithm, "population": 12, "generations": 8, "moves": 30, "size": 3}
    return Settings.from_preset("gnr", **values | changes)


def run(settings, seed=0, **options):
    evaluator = Evaluator(LEAVE_ONE_OUT[settings.fitness](X, Y), **options)
    curve = [
        (evaluator.best_fitness, evaluator.evaluations, fitness)
        for fitness in search(evaluator, 3, settings, np.random.default_rng(seed))
    ]
    return evaluator, np.array(curve)


def test_the_tables_name_the_same_algorithms():
    assert OPTIMIZERS.keys() == ALGORITHMS.keys() == CHOICES["algorithm"].keys()


@every_algorithm
def test_the_panel_has_its_size_and_its_true_fitness_and_the_curve_never_worsens(algorithm):
    evaluator, curve = run(settings_for(algorithm))
    assert len(set(evaluator.best_panel)) == 3
    assert evaluator.best_fitness == np.mean(oracle(X[:, evaluator.best_panel], Y, 1e-7)[0] != Y)
    assert (np.diff(curve[:, 0]) <= 0).all() and (np.diff(curve[:, 1]) >= 0).all()
    assert curve[:, 2].min() == evaluator.best_fitness


@every_algorithm
def test_the_seed_decides_the_run(algorithm):
    first, second = (run(settings_for(algorithm), 5)[1] for _ in range(2))
    assert np.array_equal(first, second)


@every_algorithm
def test_it_beats_the_typical_panel(algorithm):
    typical = np.median(LEAVE_ONE_OUT["svm"](X, Y)(np.array(list(combinations(range(24), 3)))))
    assert run(settings_for(algorithm))[0].best_fitness < typical - 0.1


@every_algorithm
def test_a_budget_is_spent_exactly(algorithm):
    settings = settings_for(algorithm, refine=True, patience=None)
    assert run(settings, budget=53)[0].evaluations == 53


@every_algorithm
def test_a_stop_is_heard(algorithm):
    def stop():
        raise Stopped

    with pytest.raises(Stopped):
        run(settings_for(algorithm), check=stop)


@every_algorithm
def test_refinement_leaves_no_better_swap(algorithm):
    evaluator, _ = run(settings_for(algorithm, refine=True))
    panel = set(evaluator.best_panel)
    near = [each for each in combinations(range(24), 3) if len(panel & set(each)) == 2]
    assert LEAVE_ONE_OUT["svm"](X, Y)(np.array(near)).min() >= evaluator.best_fitness


@every_algorithm
@pytest.mark.parametrize("n_genes", [1, 3])
def test_the_least_population_can_choose_all_of_the_genes(algorithm, n_genes):
    least = ALGORITHMS[algorithm].least_population
    settings = settings_for(
        algorithm, population=least, size=n_genes, n_filtered=n_genes, validate=False
    )
    assert len(analyse(DATA, settings).panel) == n_genes
    with pytest.raises(InputError, match="population"):
        settings_for(algorithm, population=least - 1)


@every_algorithm
def test_every_fitness_and_encoding_runs_or_is_refused_up_front(algorithm):
    ran = 0
    for fitness, encoding in product(CHOICES["fitness"], CHOICES["encoding"]):
        changes = {"algorithm": algorithm, "fitness": fitness, "encoding": encoding}
        try:
            settings = Settings.from_preset(
                population=10, generations=3, moves=5, runs=1, validate=False, **changes
            )
        except InputError as refusal:
            assert algorithm in str(refusal)
            continue
        result, ran = analyse(DATA, settings), ran + 1
        assert 0 < result.fitness < 1 and result.panel == result.model.genes != ()
    assert ran


@pytest.mark.parametrize(
    ("preset", "changes", "each"),
    [("nro", {}, 30), ("rbnro-de", {}, 40), ("rbnro-de", {"local_search": True}, 80)],
)
def test_nro_makes_the_specified_evaluations_and_weighs_size(preset, changes, each):
    result = analyse(DATA, Settings.from_preset(preset, runs=1, validate=False, **changes))
    assert result.evaluations == 10 + 100 * each
    expected = 0.99 * (1 - result.search_score) + 0.01 * len(result.panel) / 24
    assert result.fitness == pytest.approx(expected)


def test_an_empty_panel_never_wins():
    settings = Settings.from_preset("rbnro-de", size_weight=0.99, n_filtered=3, validate=False)
    assert {run.size for run in analyse(DATA, settings).runs} == {1}


def test_f_nro_is_gnr_without_crossover():
    without = run(settings_for("gnr", crossover_rate=0))[1]
    assert np.array_equal(run(settings_for("f-nro"))[1], without)
    assert not np.array_equal(run(settings_for("gnr"))[1], without)


@pytest.mark.parametrize("seed", range(4))
def test_smallest_finds_the_fewest_genes_for_the_best_score(seed):
    data = planted(30, 12, 3, effect=3, seed=seed)
    result = analyse(data, Settings.from_preset("smallest", validate=False))
    training = Training.of(data)
    scorer = LEAVE_ONE_OUT["svm"](
        Preprocessed(training, "none").select(np.arange(12))[0], training.y
    )
    best = [scorer(np.array(list(combinations(range(12), k)))).min() for k in range(1, 13)]
    assert (result.fitness, len(result.panel)) == (min(best), 1 + np.argmin(best))


def test_smallest_beats_the_papers_22_genes_on_colon(shared):
    data = read_dataset(shared / "data/paper/Colon.arff")
    panel = analyse(data, Settings.from_preset("smallest", validate=False)).panel
    values = data.values[:, find_genes(panel, data.genes, "")]
    y = np.unique(data.y, return_inverse=True)[1]
    assert len(panel) <= 4
    assert np.array_equal(oracle((values - values.mean(0)) / values.std(0), y)[0], y)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"size": 4}, {"encoding": "top-k", "sizes": (4,), "size_weight": 0}),
        ({"fitness": "svm"}, {"classifier": "svm", "standardise": True, "size_weight": 0.01}),
        ({"algorithm": "none"}, {"encoding": "top-k", "sizes": (5,)}),
        ({"algorithm": "guided-swap"}, {"fitness": "svm", "standardise": True, "sizes": ()}),
    ],
)
def test_values_that_were_not_asked_for_follow_those_that_were(changes, expected):
    settings = Settings.from_preset("rbnro-de", **changes)
    assert {name: getattr(settings, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"encoding": "threshold"}, "own size"),
        ({"algorithm": "none", "filter": "none"}, "nothing chooses"),
        ({"standardise": False}, "standardise"),
        ({"local_search": True}, "local_search"),
    ],
)
def test_senseless_combinations_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        quick(**changes)
