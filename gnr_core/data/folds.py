"""Stratified folds that keep each patient in one fold."""

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Ints


def patients_per_class(y: Ints, patients: Ints) -> Ints:
    return np.bincount(np.unique(np.column_stack([y, patients]), axis=0)[:, 0])


def assign_folds(y: Ints, patients: Ints, n_folds: int, rng: Generator) -> Ints:
    """Each sample's fold.

    Patients are dealt in random order, those of rare classes first and then the larger ones, each
    to the fold that has the fewest patients of its rarest class. Ties go to the fold with the
    least share of its classes' samples, and then to the smallest fold.
    """
    patients = np.unique(patients, return_inverse=True)[1]
    samples = np.zeros((patients.max() + 1, y.max() + 1))
    np.add.at(samples, (patients, y), 1)
    present = samples > 0
    rarity = np.where(present, present.sum(axis=0), np.inf)
    order = np.lexsort((rng.random(len(samples)), -samples.sum(axis=1), rarity.min(axis=1)))
    shares, rarest = samples / samples.sum(axis=0), rarity.argmin(axis=1)
    heads, load = np.zeros((2, n_folds, samples.shape[1]))
    folds = np.empty(len(samples), np.int64)
    for patient in order:
        keys = (load.sum(axis=1), load @ shares[patient], heads[:, rarest[patient]])
        fold = folds[patient] = np.lexsort(keys)[0]
        heads[fold] += present[patient]
        load[fold] += shares[patient]
    return folds[patients]
