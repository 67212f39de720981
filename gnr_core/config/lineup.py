"""What a comparison is asked to do, and the settings of each method that follow from it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from gnr_core.config.catalogue import ALGORITHMS, CHOICES, PRESETS, RANGES, RIVALS
from gnr_core.config.checks import check_fields, check_name
from gnr_core.config.settings import Settings
from gnr_core.errors import InputError

# For each list of names in a line-up: the names, with the words that pages use.
LISTS: dict[str, dict[str, str]] = {
    "presets": {name: preset.title for name, preset in PRESETS.items()},
    "filters": CHOICES["filter"],
    "filters_alone": {name: title for name, title in CHOICES["filter"].items() if name != "none"},
    "classifiers": CHOICES["classifier"],
    "rivals": {name: rival.title for name, rival in RIVALS.items()},
}
FILTER_SIZES = (50, 100, 200, 300, 400, 500)
BUDGETS = (100, 1_000_000)
RIVAL_POPULATION = 10  # As in the RBNRO-DE authors' comparison.


class Method(NamedTuple):
    key: str  # How it was asked for. Its tasks and its random stream go by this.
    name: str  # What it is called, which for a changed preset is not the preset's title.
    settings: Settings  # Of one run.


class Lineup(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The methods to compare.

    The first preset is the reference. Every other method is tested against it, and those that
    are not presets take its preprocessing, filter, fitness, encoding and classifier.

    Attributes
    ----------
    filters
        The reference's search after each of these filters.
    filters_alone
        Each filter's top genes with no search, at each of `filter_sizes`.
    classifiers
        Each fitted on all genes.
    budget
        Evaluations for every search. None takes what the dearest preset plans for itself.
    size, fitness
        For every search. None leaves each preset its own.
    """

    presets: tuple[str, ...] = ("recommended", "gnr")
    filters: tuple[str, ...] = ()
    filters_alone: tuple[str, ...] = ()
    filter_sizes: tuple[int, ...] = FILTER_SIZES
    classifiers: tuple[str, ...] = ()
    random: bool = False
    rivals: tuple[str, ...] = ()

    budget: int | None = None
    runs: int = 10
    size: int | None = None
    fitness: str | None = None
    seed: int = 0
    validate: bool = True
    folds: int = 5
    repeats: int | None = None
    groups: str | None = None

    def __post_init__(self) -> None:
        check_fields(self, RANGES | {"budget": BUDGETS})
        for field, known in LISTS.items():
            for name in getattr(self, field):
                check_name(field.partition("_")[0].removesuffix("s"), name, known)
        if not self.presets:
            raise InputError("A comparison needs a preset as its reference. Name at least one.")
        if self.filters_alone and not self.filter_sizes:
            raise InputError("Filters alone need at least one size.", "filter_sizes")
        if self.classifiers and not self.validate:
            raise InputError(
                "Classifiers on all genes have only a held-out score. Drop them, or validate."
            )
        self.methods()

    @property
    def evaluations(self) -> int:
        """The budget of each search."""
        return self.budget or max(_planned(self._settings(preset)) for preset in self.presets)

    def methods(self) -> list[Method]:
        """The reference first. A method that is named twice runs once."""
        methods: dict[Settings, Method] = {}
        for key, name, settings in self._methods():
            if any(name == method.name for method in methods.values()):
                name += f", from '{settings.preset}'"  # Two changed presets can share a title.
            settings = _within(settings, self.evaluations)
            methods.setdefault(settings, Method(key, name, settings))
        return list(methods.values())

    def _methods(self) -> Iterator[Method]:
        first = self.presets[0]
        for preset in self.presets:
            settings = self._settings(preset)
            yield Method(PRESETS[preset].title, settings.title, settings)
        for name in self.filters:
            title = "no filter" if name == "none" else CHOICES["filter"][name]
            settings = self._settings(first, filter=name)
            yield Method(f"{PRESETS[first].title}, after {title}", settings.title, settings)
        for name, settings in self._peers(first):
            yield Method(name, name, settings)

    def _peers(self, first: str) -> Iterator[tuple[str, Settings]]:
        if self.random:
            yield "Random search", self._settings(first, algorithm="random", refine=False)
        for name in self.rivals:
            changes = {"algorithm": name, "population": RIVAL_POPULATION, "refine": False}
            yield RIVALS[name].title, self._settings(first, **changes)
        unsearched = {"algorithm": "none", "refine": False}
        for name in self.filters_alone:
            for size in self.filter_sizes:
                settings = self._settings(
                    first, filter=name, sizes=(size,), n_filtered=size, **unsearched
                )
                yield f"{CHOICES['filter'][name]} alone, {size} genes", settings
        for name in self.classifiers:
            # Nothing is chosen, so the fitness plays no part, and this one is the cheapest.
            settings = self._settings(
                first, filter="none", sizes=(), fitness="knn", classifier=name, **unsearched
            )
            yield f"{CHOICES['classifier'][name]}, all genes", settings

    def _settings(self, preset: str, **changes: Any) -> Settings:
        names = ("fitness", "seed", "validate", "folds", "repeats", "groups")
        shared = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        if self.size is not None:
            shared["sizes"] = (self.size,)
        return Settings.from_preset(preset, **shared | changes, runs=1)


def _per_generation(settings: Settings) -> int:
    """What a generation takes from the budget. Refinement is left as much again."""
    return settings.population * ALGORITHMS[settings.algorithm].stages * (1 + settings.refine)


def _planned(settings: Settings) -> int:
    return settings.generations * _per_generation(settings)


def _within(settings: Settings, budget: int) -> Settings:
    """The search paced to end with the budget, and never for want of progress."""
    generations = math.ceil(budget / _per_generation(settings))
    return msgspec.structs.replace(
        settings, max_evaluations=budget, generations=generations, patience=None
    )
