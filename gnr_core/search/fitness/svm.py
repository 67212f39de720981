"""Exact leave-one-out for libsvm's linear C-SVC: one-vs-one votes, ties to the lowest class.

Leaving a sample out changes only the pairs of classes in which it is a support vector, and only
ever against it. So a sample that the full model gets wrong stays wrong, and the rest need a
re-solve only in the pairs that they support and win.
"""

from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import kernel, step, subkernel
from gnr_core.kernels.simd import WIDTH, dot, filled, load, padded, padded_rows, store
from gnr_core.search.fitness.scorer import LeaveOneOut, checked
from gnr_core.search.fitness.svm_solver import (
    BETA,
    WEIGHTS,
    Machine,
    margin_without,
    new_machine,
    solve,
)

_LAST = 1e-300  # A risk below every real one.


class _Ballot(NamedTuple):
    """The samples, sorted by class, and what the full model makes of them."""

    by_gene: Floats  # (all genes, n_samples padded)
    starts: Ints  # (n_classes + 1,), where each class begins
    pairs: Ints  # (n_pairs, 2), lower class first
    intercepts: Floats  # (n_pairs,)
    betas: Floats  # (n_pairs, n_samples padded), the signed duals
    decisions: Floats  # (n_pairs, n_samples padded), positive for the lower class
    votes: Ints  # (n_samples, n_classes)
    risk: Floats  # (n_samples,), a guess at how likely leaving out is to change the winner


@subkernel
def _machines(ballot: _Ballot, n_genes: int) -> list[Machine]:
    starts, machines = ballot.starts, []
    for pair in range(len(ballot.pairs)):
        a, b = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
        machines.append(new_machine(starts[a + 1] - starts[a], starts[b + 1] - starts[b], n_genes))
    return machines


@step
def _place(ballot: _Ballot, pair: int, sample: int) -> int:
    """Where a sample of either class of the pair stands in the pair's machine."""
    a, b = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
    gap = ballot.starts[b] - ballot.starts[a + 1] if sample >= ballot.starts[b] else 0
    return int(sample - ballot.starts[a] - gap)


@step
def _train_pair(ballot: _Ballot, pair: int, m: Machine, panel: Ints) -> float:
    """Solve one pair of classes, cast its votes, and return its objective."""
    a, b = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
    for gene in range(len(panel)):
        place = 0
        for side in (a, b):
            for sample in range(ballot.starts[side], ballot.starts[side + 1]):
                value = ballot.by_gene[np.uint64(panel[gene]), np.uint64(sample)]
                m.by_gene[gene, np.uint64(place)] = m.by_sample[np.uint64(place), gene] = value
                place += 1
    ballot.intercepts[pair] = solve(m)

    for column in range(0, ballot.decisions.shape[1], WIDTH):
        decision = filled(ballot.intercepts[pair])
        for gene in range(len(panel)):
            decision += m.weights[WEIGHTS, gene] * load(ballot.by_gene, panel[gene], column)
        store(ballot.decisions, pair, column, decision)
    for sample in range(len(ballot.votes)):
        ballot.votes[sample, a if ballot.decisions[pair, sample] > 0 else b] += 1
    place, objective = 0, -dot(m.weights, WEIGHTS, m.weights, WEIGHTS) / 2
    for side in (a, b):
        for sample in range(ballot.starts[side], ballot.starts[side + 1]):
            beta = ballot.betas[pair, sample] = m.samples[BETA, place]
            risk = abs(beta) / (abs(ballot.decisions[pair, sample]) + 1e-9)
            ballot.risk[sample] = max(ballot.risk[sample], risk)
            objective += abs(beta)
            place += 1
    return objective


@subkernel
def _train(ballot: _Ballot, machines: list[Machine], panel: Ints) -> float:
    ballot.votes.fill(0)
    ballot.risk.fill(0.0)
    objective = 0.0
    for pair in range(len(machines)):
        objective += _train_pair(ballot, pair, machines[pair], panel)
    return objective


@step
def _winner(ballot: _Ballot, sample: int) -> int:
    winner = 0
    for other in range(1, ballot.votes.shape[1]):
        winner = other if ballot.votes[sample, other] > ballot.votes[sample, winner] else winner
    return winner


@subkernel
def _leave_out(ballot: _Ballot, machines: list[Machine], sample: int, own: int) -> int:
    """The class that the model fitted without this sample gives it."""
    for pair in range(len(machines)):
        a, b = ballot.pairs[pair, 0], ballot.pairs[pair, 1]
        if own != (a if ballot.decisions[pair, sample] > 0 else b):
            continue
        m, place = machines[pair], _place(ballot, pair, sample)
        if m.samples[BETA, place] != 0 and own != (a if margin_without(m, place) > 0 else b):
            ballot.votes[sample, own] -= 1
            ballot.votes[sample, a + b - own] += 1
    return _winner(ballot, sample)


@kernel
def _left_out_classes(
    ballot: _Ballot, y: Ints, panels: Ints, cutoff: int, racing: bool
) -> tuple[Ints, Floats]:
    machines = _machines(ballot, panels.shape[1])
    classes = np.full((len(panels), len(y)), -1)
    objectives = np.full(len(panels), np.inf)
    for index in range(len(panels)):
        if racing and cutoff == 0:
            break
        objectives[index] = _train(ballot, machines, panels[index])
        errors = 0
        for sample in range(len(y)):
            classes[index, sample] = _winner(ballot, sample)
            if classes[index, sample] != y[sample]:
                errors += 1
                # It stays wrong; which wrong class it gets matters only to a finished row.
                ballot.risk[sample] = min(ballot.risk[sample], _LAST if len(machines) > 1 else 0.0)
        while errors < cutoff:
            sample, risk = len(y), 0.0
            for other in range(len(y)):
                if ballot.risk[other] > risk:
                    sample, risk = other, ballot.risk[other]
            if risk == 0:
                break
            ballot.risk[sample] = 0.0
            errors -= classes[index, sample] != y[sample]
            classes[index, sample] = _leave_out(ballot, machines, sample, y[sample])
            errors += classes[index, sample] != y[sample]
        if racing:
            cutoff = min(cutoff, errors)
    return classes, objectives


class LeaveOneOutSvm(LeaveOneOut):
    """
    Parameters
    ----------
    by_gene
        `padded_rows(X.T)`, if the caller has it and the samples are sorted by class. It is shared.

    Attributes
    ----------
    objectives
        For each panel of the last call, the SVMs' objective on all samples, summed over the pairs.
    """

    def __init__(self, X: Floats, y: Ints, by_gene: Floats | None = None) -> None:
        super().__init__(X, y)
        counts, order = np.bincount(y), np.argsort(y, kind="stable")
        pairs = np.column_stack(np.triu_indices(len(counts), 1))
        self.objectives = np.empty(0)
        self._sorted_y, self._places = self._y[order], np.argsort(order)
        self._ballot = _Ballot(
            by_gene=padded_rows(X[order].T) if by_gene is None else by_gene,
            starts=np.concatenate([[0], np.cumsum(counts)]),
            pairs=pairs,
            intercepts=np.zeros(len(pairs)),
            betas=np.zeros((len(pairs), padded(len(y)))),
            decisions=np.zeros((len(pairs), padded(len(y)))),
            votes=np.zeros((len(y), len(counts)), np.int64),
            risk=np.zeros(len(y)),
        )

    def _classes(self, panels: Ints, cutoff: int, racing: bool) -> Ints:
        classes, self.objectives = _left_out_classes(
            self._ballot, self._sorted_y, panels, cutoff, racing
        )
        return classes.take(self._places, axis=1)

    def pulls(self, panel: Ints) -> Floats:
        """For every gene, how steeply the objective would fall if it joined the panel."""
        if len(panel):
            self._classes(checked(panel[None], self), 0, False)
            betas = self._ballot.betas
        else:  # With no genes to go by, all samples of a class weigh the same.
            shares = np.eye(self._y.max() + 1)[:, self._sorted_y] / np.bincount(self._y)[:, None]
            betas = padded_rows(shares[self._ballot.pairs[:, 0]] - shares[self._ballot.pairs[:, 1]])
        return _pulls(self._ballot.by_gene, betas)


@kernel
def _pulls(by_gene: Floats, betas: Floats) -> Floats:
    pulls = np.zeros(len(by_gene))
    for gene in range(len(by_gene)):
        for pair in range(len(betas)):
            pulls[gene] += dot(by_gene, gene, betas, pair) ** 2
    return pulls
