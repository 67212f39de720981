"""Held-out balanced accuracy of `recommended` beside other selectors, and the time of one fit.

All methods get the same folds, transform and final classifier. Each is shown with the default
classifier and with the logistic one, which tells the gain of selection from that of the classifier.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from benchmarks.measuring import command_line, cpu_seconds, load, print_header, print_row
from gnr_core import PanelClassifier, Settings
from gnr_core.arrays import Floats, Ints
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.candidates import filter_candidates
from gnr_core.search.discovery import Fitter

FILES = (
    "Colon",
    "Lek1",
    "Lek2",
    "Lym",
    "SRBCT",
    "ALL_BCRABL_vs_NEG",
    "GLIOMA",
    "Pomeroy_CNS_outcome",
    "Prostate_GE",
    "TOX_171",
    "TCGA_BRCA_ER_status_counts",
    "TCGA_BRCA_HER2_status_counts",
    "vantVeer_metastasis_train78",
)
SIZES = (5, 10)
CLASSIFIERS = (Settings().classifier, "logistic")
OURS, ALL_FILTERED = "Recommended", "All 500"


def lasso(X: Floats, y: Ints) -> Ints:
    """Genes in the order that they enter L1 logistic paths, one class against the rest."""
    targets = [y == code for code in (range(y.max() + 1) if y.max() > 1 else [1])]
    entered: dict[int, None] = {}
    for strength in np.geomspace(1, 1000, 40) / len(y):
        model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)
        weights = [strength * compute_sample_weight("balanced", target) for target in targets]
        fits = zip(targets, weights, strict=True)  # Weighting the loss does the work of C.
        sizes = sum(np.abs(model.fit(X, target, weight).coef_[0]) for target, weight in fits)
        entered |= dict.fromkeys(np.argsort(-sizes)[: np.count_nonzero(sizes)].tolist())
        if len(entered) >= max(SIZES):
            break
    return np.array(list(entered | dict.fromkeys(range(X.shape[1]))))


def svm_rfe(X: Floats, y: Ints) -> Ints:
    """Drops a tenth of the remaining genes at a time, and the last 20 one by one."""
    order, left = np.arange(X.shape[1]), X.shape[1]
    while left > min(SIZES):
        weights = SVC(kernel="linear").fit(X[:, order[:left]], y).coef_
        order[:left] = order[np.argsort(-np.square(weights).sum(axis=0), kind="stable")]
        left -= max(1, left // 10)
    return order


def extra_trees(X: Floats, y: Ints) -> Ints:
    forest = ExtraTreesClassifier(200, class_weight="balanced", random_state=0).fit(X, y)
    return np.argsort(-forest.feature_importances_, kind="stable")


RANKERS: dict[str, Callable[[Floats, Ints], Ints]] = {
    "Top F": lambda X, _: np.arange(X.shape[1]),
    "SVM-RFE": svm_rfe,
    "ExtraTrees": extra_trees,
    "Lasso": lasso,
}


def peer_panels(data: Preprocessed) -> Iterator[tuple[str, int, Ints]]:
    """All choose from the 500 genes that pass the ANOVA filter, as `recommended` does."""
    passed = filter_candidates(data, Settings())
    ranked = {name: passed.columns[rank(passed.scores, passed.y)] for name, rank in RANKERS.items()}
    by_mrmr = Settings(filter="mrmr", n_filtered=max(SIZES), restrict=tuple(passed.genes))
    ranked["mRMR"] = filter_candidates(data, by_mrmr).columns
    for size in SIZES:
        yield from ((name, size, columns[:size]) for name, columns in ranked.items())
        yield ALL_FILTERED, size, passed.columns


def fold_calls(
    whole: Training, learn: Ints, test: Ints, peers: bool
) -> Iterator[tuple[tuple[str, int, str], Ints]]:
    """The calls on `test` by classifier, size and method."""
    training, unseen = whole.take(learn), whole.read(test)
    data = Preprocessed(training, Settings().transform)
    X, new = (pd.DataFrame(each, columns=whole.genes) for each in (training.read(), unseen))
    for size in SIZES:
        ours = PanelClassifier(size, random_state=0).fit(X, training.y)
        yield (CLASSIFIERS[0], size, OURS), ours.predict(new)
        other = Fitter(data, Settings(classifier=CLASSIFIERS[1]))(ours.columns_)
        yield (CLASSIFIERS[1], size, OURS), other.predictions(unseen).argmax(axis=1)
    for name, size, columns in peer_panels(data) if peers else ():
        for classifier in CLASSIFIERS:
            model = Fitter(data, Settings(classifier=classifier))(columns)
            yield (classifier, size, name), model.predictions(unseen).argmax(axis=1)


def accuracy(folder: Path, files: Sequence[str], seed: int, peers: bool) -> None:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=seed)
    scores = defaultdict[tuple[str, int], dict[str, list[float]]](lambda: defaultdict(list))
    for file in files:
        whole = Training.of(load(folder, file))
        for learn, test in folds.split(whole.rows, whole.y):
            for (classifier, size, name), calls in fold_calls(whole, learn, test, peers):
                scores[classifier, size][name].append(balanced_accuracy_score(whole.y[test], calls))
    for (classifier, size), methods in scores.items():
        by_file = 100 * np.reshape(list(methods.values()), (len(methods), len(files), -1)).mean(2)
        print_header(f"{size} genes, {classifier} (%)", *methods)
        for file, row in zip(files, by_file.T, strict=True):
            print_row(file, *(f"{each:.1f}" for each in row))
        print_row("Mean", *(f"{each:.2f}" for each in by_file.mean(axis=1)))
        if peers and len(files) > 1:
            leads = by_file[0] - by_file[1:]
            errors = leads.std(axis=1, ddof=1) / np.sqrt(len(files))
            pairs = zip(leads.mean(axis=1), errors, strict=True)
            print_row("Our lead (SE)", "", *(f"{lead:+.1f} ({error:.1f})" for lead, error in pairs))


def fit_time(folder: Path, files: Sequence[str]) -> None:
    from mrmr import mrmr_classif

    print_header("Data", "Shape", "Fit, 10 genes (ms)", "mrmr_classif (ms)", "Ratio")
    for file in files:
        training = Training.of(load(folder, file))
        X, y = pd.DataFrame(training.read(), columns=training.genes), pd.Series(training.y)
        fit = partial(PanelClassifier(10, random_state=0).fit, X, y)
        fit()  # Loads the kernels.
        ours = cpu_seconds(fit, at_least=0.5)
        theirs = cpu_seconds(partial(mrmr_classif, X, y, K=10, n_jobs=1, show_progress=False))
        times = f"{ours * 1e3:.0f}", f"{theirs * 1e3:,.0f}", f"{theirs / ours:.0f}x"
        print_row(file, "{} x {:,}".format(*X.shape), *times)


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--files", default=",".join(FILES))
    parser.add_argument("--only", choices=("accuracy", "time"))
    parser.add_argument("--no-peers", action="store_true", help="skip the other selectors")
    arguments = parser.parse_args()
    names = arguments.files.split(",")
    with threadpool_limits(1):
        if arguments.only != "time":
            accuracy(arguments.data, names, arguments.seed, not arguments.no_peers)
        if arguments.only != "accuracy":
            fit_time(arguments.data, names)
