"""The methods, ranges and presets that there are. Command and pages are built from these."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Rival(NamedTuple):
    title: str
    home: str  # Its class in mealpy.
    least_population: int = 5


# The algorithms that the RBNRO-DE authors compare with. They need the extra `rivals`.
RIVALS: dict[str, Rival] = {
    "ssa": Rival("Sparrow search", "swarm_based.SSA.OriginalSSA"),
    "abc": Rival("Bee colony", "swarm_based.ABC.OriginalABC"),
    "pso": Rival("Particle swarm", "swarm_based.PSO.OriginalPSO"),
    "ba": Rival("Bat", "swarm_based.BA.OriginalBA"),
    "gwo": Rival("Grey wolf", "swarm_based.GWO.OriginalGWO"),
    "woa": Rival("Whale", "swarm_based.WOA.OriginalWOA"),
    "goa": Rival("Grasshopper", "swarm_based.GOA.OriginalGOA"),
    "sfo": Rival("Sailfish", "swarm_based.SFO.OriginalSFO"),
    "hho": Rival("Harris hawks", "swarm_based.HHO.OriginalHHO"),
    "bsa": Rival("Bird swarm", "swarm_based.BSA.OriginalBSA"),
    "aso": Rival("Atom search", "physics_based.ASO.OriginalASO"),
    "hgso": Rival("Henry gas", "physics_based.HGSO.OriginalHGSO", 10),
    "bboa": Rival("Brown bear", "bio_based.BBOA.OriginalBBOA"),
    "ao": Rival("Aquila", "swarm_based.AO.OriginalAO"),
    "avoa": Rival("African vultures", "swarm_based.AVOA.OriginalAVOA"),
}
MOST_RIVAL_POPULATION = 500  # Some compare all pairs in Python, and cannot be stopped meanwhile.

# For each setting that takes a name: the names, with the words that pages and reports use.
CHOICES: dict[str, dict[str, str]] = {
    "transform": {
        "auto": "Chosen from the values",
        "log-cpm": "log2 counts per million",
        "arcsinh": "Log-like (arcsinh)",
        "none": "None",
    },
    "levelling": {
        "auto": "Where the level could mislead",
        "always": "Always",
        "never": "Never",
    },
    "filter": {
        "anova": "ANOVA F",
        "f-score": "F-score",
        "information-gain": "Information gain",
        "relief": "Relief",
        "relieff": "ReliefF",
        "mrmr": "mRMR",
        "none": "None (all genes)",
    },
    "algorithm": {
        "gnr": "GNR",
        "gnr-equations": "GNR, by the paper's equations",
        "f-nro": "F-NRO (GNR without crossover)",
        "nro": "NRO",
        "rbnro-de": "RBNRO-DE",
        "guided-swap": "Guided swaps",
        "random": "Random search",
        "none": "None (the filter's top genes)",
        **{name: f"{rival.title} (mealpy)" for name, rival in RIVALS.items()},
    },
    "fitness": {
        "separation": "Class separation",
        "svm": "Linear SVM, leave-one-out",
        "knn": "5 nearest neighbours, leave-one-out",
    },
    "classifier": {
        "discriminant": "Shrunken linear discriminant",
        "logistic": "Class-balanced logistic model",
        "svm": "Linear SVM",
        "knn": "5 nearest neighbours",
    },
    "encoding": {
        "top-k": "Top k (a fixed size)",
        "threshold": "Random threshold (finds its own size)",
        "flip": "Bit flips, as RBNRO-DE's code (finds its own size)",
    },
    "size_rule": {
        "validation": "The smallest that validates nearly as well as the best",
        "fitness": "The smallest with the best fitness, as in the papers",
    },
    "split": {"patients": "Stratified folds of patients", "batches": "Leave one batch out"},
    "ties": {"random": "A random order, fixed for the run", "filter": "The filter's order"},
}

# Lowest and highest value of each numeric setting.
RANGES: dict[str, tuple[float, float]] = {
    "size": (1, 500),
    "runs": (1, 1000),
    "reference_genes": (0, 20),
    "n_filtered": (1, 100_000),
    "population": (1, 10_000),
    "generations": (1, 1_000_000),
    "patience": (1, 100_000),
    "max_evaluations": (1, 10**9),
    "crossover_rate": (0.0, 1.0),
    "inheritance": (0.0, 1.0),
    "flip_rate": (0.0, 1.0),
    "restart_rate": (0.0, 1.0),
    "de_weight": (0.0, 1.0),
    "de_crossover": (0.0, 1.0),
    "size_weight": (0.0, 0.99),
    "moves": (1, 10**7),
    "folds": (2, 20),
    "repeats": (1, 100),
    "seed": (0, 2**32 - 1),
}
OPTIONAL = ("patience", "max_evaluations", "repeats")  # These may also be None.
DEFAULT_SIZE = 5
LARGEST_OWN_SIZE = 25
SIZE_LADDER = (1, 2, 3, 5, 7, 10, 15, 20)  # Tried when the size is left to validation.
INNER_FOLDS = 5
NEIGHBOURS = 5  # Of the k-NN fitness and classifier.
# Asked for beside the columns and lists that they concern, not among the method's settings.
STUDY_SWITCHES = ("split", "independent", "levelling", "replicates", "clean_cells")
# Settings that hold names from the data.
NAME_LISTS = ("classes", "keep", "require", "exclude", "restrict", "gene_list")


class Algorithm(NamedTuple):
    parameters: tuple[str, ...]  # The settings that it reads, of those that not all do.
    least_population: int = 1
    stages: int = 1  # A generation scores at least this many populations.


_POPULATION = ("population", "generations", "patience", "encoding", "ties", "size_weight")
_CROSSOVER, _SCRIPT = ("crossover_rate", "inheritance"), ("flip_rate", "restart_rate")
_DE = ("de_weight", "de_crossover", "local_search")

ALGORITHMS: dict[str, Algorithm] = {
    "gnr": Algorithm(_POPULATION + _CROSSOVER + _SCRIPT, 2),
    "gnr-equations": Algorithm(_POPULATION + _CROSSOVER, 3),
    "f-nro": Algorithm(_POPULATION + _SCRIPT, 2),
    "nro": Algorithm((*_POPULATION, "fixed_fission"), 3, 3),
    "rbnro-de": Algorithm((*_POPULATION, "fixed_fission", *_DE), 4, 4),
    "guided-swap": Algorithm(("moves",)),
    "random": Algorithm(_POPULATION),
    "none": Algorithm(()),
    **{name: Algorithm(_POPULATION, rival.least_population) for name, rival in RIVALS.items()},
}
PARAMETERS = {name for algorithm in ALGORITHMS.values() for name in algorithm.parameters}


class Preset(NamedTuple):
    title: str
    purpose: str
    values: Mapping[str, Any]  # What differs from the defaults of Settings.


_AS_PUBLISHED = {
    "size_rule": "fitness",
    "permutations": False,
    "transform": "none",
    "levelling": "never",
    "skip_controls": False,
    "refine": False,
    "runs": 5,
}
_GNR = _AS_PUBLISHED | {"population": 500, "fitness": "svm", "classifier": "svm"}
_RBNRO = _AS_PUBLISHED | {
    "sizes": (),
    "standardise": False,
    "filter": "relief",
    "encoding": "threshold",
    "size_weight": 0.01,
    "population": 10,
    "generations": 100,
    "patience": None,
    "fitness": "knn",
    "classifier": "knn",
}

PRESETS: dict[str, Preset] = {
    "recommended": Preset("Recommended", "Panels that hold on new patients.", {}),
    "smallest": Preset(
        "Smallest",
        "The fewest genes that reach the best leave-one-out score: the papers' own contest.",
        _GNR | {"sizes": (), "runs": 2, "filter": "none", "algorithm": "guided-swap"},
    ),
    "gnr": Preset("GNR, as published", "Reproduces the GNR paper.", _GNR),
    "f-nro": Preset(
        "F-NRO", "The GNR paper's ablation, without crossover.", _GNR | {"algorithm": "f-nro"}
    ),
    "rbnro-de": Preset(
        "RBNRO-DE, as published",
        "The RBNRO-DE paper's method. It finds its own size, often near 100 genes.",
        _RBNRO | {"algorithm": "rbnro-de"},
    ),
    "nro": Preset(
        "NRO",
        "The original algorithm: RBNRO-DE without its DE pass.",
        _RBNRO | {"algorithm": "nro"},
    ),
}

# The GNR paper's full protocol, as changes to a preset.
PROTOCOL: Mapping[str, Any] = {"sizes": tuple(range(2, 26)), "runs": 30}
