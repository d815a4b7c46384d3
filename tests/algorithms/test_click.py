import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm

from clustrobust.algorithms.click import kernels as screening
from clustrobust.algorithms.click import sweep as click
from clustrobust.algorithms.click.kernels import failing_cut, find_kernels, minimum_cut, only_single_vertices_cut_least
from clustrobust.algorithms.click.weights import SAMPLED_PAIRS, Model, Weights, fit, pair_similarities
from clustrobust.data.missing import unit_rows
from clustrobust.errors import NotApplicableError
from support import cluster_sets, planted, sweep
from validation.plain import awkward_matrix
from validation.sweeps import make_task

WORKED = Model(0.1, 0.8, 0.2, 0.0, 0.2)


def plain_em(values):
    mate = (values >= np.sort(values)[len(values) // 2]).astype(float)
    previous = -np.inf
    for _ in range(201):
        model = [np.clip(mate.mean(), 1e-4, 0.5)]
        for shares in (mate, 1 - mate):
            mean = np.average(values, weights=shares)
            model += [mean, max(np.sqrt(np.average((values - mean) ** 2, weights=shares)), 0.01)]
        mates, others = model[0] * norm.pdf(values, *model[1:3]), (1 - model[0]) * norm.pdf(values, *model[3:])
        likelihood = np.log(mates + others).mean()
        if abs(likelihood - previous) < 1e-7:
            break
        previous, mate = likelihood, mates / (mates + others)
    return model


def plain_kernels(weights, similarities, rows, homogeneity, least_size):
    """One pass, by recursion, with every sum and every cut computed afresh."""
    if len(rows) < least_size:
        return []
    graph = nx.from_numpy_array(np.maximum(weights[np.ix_(rows, rows)], 0), nodelist=rows)
    pieces = list(nx.connected_components(graph))
    if len(pieces) == 1:
        kept = list(rows)
        while len(kept) >= least_size:
            within, pairs = weights[np.ix_(kept, kept)], np.triu_indices(len(kept), 1)
            if within.sum(axis=1).min() > 0 and similarities[np.ix_(kept, kept)][pairs].mean() >= homogeneity:
                break
            del kept[np.maximum(within, 0).sum(axis=1).argmin()]
        pieces = [kept] if kept != rows else nx.stoer_wagner(graph)[1]
        if len(pieces) == 2 and weights[np.ix_(*pieces)].sum() > 0:
            return [rows]
    return [k for piece in pieces for k in plain_kernels(weights, similarities, sorted(piece), homogeneity, least_size)]


def random_graph(seed):
    """Symmetric whole weights, some 0, with a weak boundary of random strength."""
    rng = np.random.default_rng(seed)
    size = rng.integers(4, 11)
    side = rng.random(size) < 0.5
    weights = np.triu(rng.integers(0, np.where(side == side[:, None], 10, rng.integers(2, 11))), 1)
    return (weights + weights.T).astype(float)


def test_worked_weights():
    curve = WORKED.curve()
    assert [curve(0.8), curve(0.5), curve(0.509861)] == pytest.approx([5.802775, -0.197225, 0], abs=1e-5)
    assert WORKED.describe().endswith("positive above r = 0.51.")


@pytest.mark.parametrize("model", [Model(0.2, 0.6, 0.05, 0.0, 0.3), Model(0.2, 0.6, 0.3, 0.0, 0.05)])
def test_weights_are_log_odds_that_never_fall(model):
    curve = model.curve()
    assert np.all(np.diff([curve(s) for s in np.linspace(-1, 1, 201)]) >= 0)
    assert curve(0.3) == pytest.approx(np.log(0.25) + norm.logpdf(0.3, *model[1:3]) - norm.logpdf(0.3, *model[3:]))
    profiles = unit_rows(planted(0, size=6, samples=8, noise=0.3)[0])
    expected = np.vectorize(curve)(profiles @ profiles.T) * (1 - np.eye(30))
    assert Weights(profiles, curve).matrix(np.arange(30)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("matrix", [planted(0, size=15)[0], awkward_matrix(0), awkward_matrix(1)])
def test_fit_matches_plain_em(matrix):
    similarities = pair_similarities(unit_rows(matrix), 0)
    assert fit(similarities) == pytest.approx(plain_em(similarities), abs=1e-7)


def test_sampled_pairs_are_seeded_and_never_a_row_with_itself():
    profiles = unit_rows(np.random.default_rng(0).normal(size=(700, 20)))
    sample = pair_similarities(profiles, 1)
    assert len(sample) == SAMPLED_PAIRS
    assert sample.max() < 0.99
    assert np.array_equal(sample, pair_similarities(profiles, 1))
    assert not np.array_equal(sample, pair_similarities(profiles, 2))


@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_are_recovered(seed):
    matrix, labels = planted(seed, loose=50)
    assert fit(pair_similarities(unit_rows(matrix), 0)) == pytest.approx([0.125, 0.81, 0.05, 0, 0.15], abs=0.02)
    loose, *exact, strict = sweep("click", matrix, [0.1, 0.6, 0.7, 0.9])
    groups = {frozenset(np.flatnonzero(labels == group).tolist()) for group in range(5)}
    assert [cluster_sets(run) for run in exact] == [groups, groups]
    assert {cluster & frozenset(range(200)) for cluster in cluster_sets(loose)} == groups
    assert len(loose.items) > 230
    assert not len(strict.items)


@pytest.mark.parametrize("seed", range(8))
def test_kernels_match_a_plain_version(seed):
    profiles, homogeneity = unit_rows(awkward_matrix(seed, items=70)), 0.23 if seed < 4 else 0.71
    weights = Weights(profiles, fit(pair_similarities(profiles, 0)).curve())
    rows = np.arange(len(profiles))
    matrix, similarities, pool, expected = weights.matrix(rows), profiles @ profiles.T, rows.tolist(), []
    while found := plain_kernels(matrix, similarities, pool, homogeneity, 5):
        expected += sorted(found)
        pool = sorted(set(pool).difference(*found))
    assert expected
    assert [kernel.tolist() for kernel in find_kernels(weights, weights.group(rows), homogeneity, 5, 2000)] == expected


@pytest.mark.parametrize("margin", [1, 1.2])
@pytest.mark.parametrize("seed", range(3))
def test_guesses_from_the_pass_before_change_no_kernel(monkeypatch, seed, margin):
    """With no margin many guesses are wrong. Repeated rows make ties."""
    profiles = unit_rows(np.random.default_rng(seed).normal(size=(500, 7))[[*range(500), *range(50)]])
    weights = Weights(profiles, fit(pair_similarities(profiles, 0)).curve())
    pool, guessed = weights.group(np.arange(550)), []
    expected = find_kernels(weights, pool, 0.7, 5, 0)
    for name, value in {"STAGE": 2, "FEWEST_STAGED_ROWS": 0, "MOST_CHANGE": 9, "MARGIN": margin, "GUESSES": 2}.items():
        monkeypatch.setattr(screening, name, value)
    guided = screening.Screen._guided
    monkeypatch.setattr(screening.Screen, "_guided", lambda *given: guessed.append(guided(*given)) or guessed[-1])
    assert [rows.tolist() for rows in find_kernels(weights, pool, 0.7, 5, 0)] == [rows.tolist() for rows in expected]
    assert len(expected) > 10
    assert any(guessed)
    assert None in guessed or margin > 1


def test_a_cut_parts_two_groups_that_screening_keeps_together():
    degrees = np.array([0] * 19 + [4] + [58] + [62] * 19)
    profiles = unit_rows(np.cos(np.radians(degrees[:, None] + [0, 120, 240])))
    weights = Weights(profiles, Model(0.05, 0.8, 0.2, 0.0, 0.2).curve())
    pool = weights.group(np.arange(40))
    assert not weights.components(pool.rows).any()
    assert [k.tolist() for k in find_kernels(weights, pool, 0.1, 15, 40)] == [list(range(20)), list(range(20, 40))]
    assert [k.tolist() for k in find_kernels(weights, pool, 0.1, 15, 39)] == [list(range(40))]


def test_minimum_cut_and_its_shortcut_agree_with_trying_every_cut():
    proofs = 0
    for weights in map(random_graph, range(300)):
        size = len(weights)
        sides = np.arange(1, 2 ** (size - 1))[:, None] >> np.arange(size) & 1
        cuts = ((sides @ weights) * (1 - sides)).sum(axis=1)
        side = minimum_cut(weights)
        assert 0 < side.sum() < size
        assert weights[np.ix_(side, ~side)].sum() == cuts.min()
        if only_single_vertices_cut_least(weights):
            proofs += 1
            assert set(sides[cuts == cuts.min()].sum(axis=1)) <= {1, size - 1}
    assert 30 < proofs < 270


@pytest.mark.parametrize(("across", "fails"), [(-0.01, False), (-0.5, True)])
def test_a_cut_is_scored_with_its_negative_weights(across, fails):
    weights = np.kron([[3, across], [across, 3]], np.ones((4, 4))) * (1 - np.eye(8))
    weights[0, 4] = weights[4, 0] = 1
    assert (failing_cut(weights) is not None) == fails


def test_adoption_and_merging_use_mean_correlations():
    profiles = unit_rows(np.cos(np.radians(np.array([[-30], [30], [170], [190], [0], [50]]) + np.array([0, 120, 240]))))
    labels = np.array([0, 0, 1, 1, -1, -1])
    assert click.adopt(profiles, labels, 0.86).tolist() == [0, 0, 1, 1, 0, -1]
    assert click.adopt(profiles, labels, 0.87).tolist() == labels.tolist()
    assert click.merge(profiles, np.array([0, 1, 2, 3, -1, 4]), 0.9).tolist() == [0, 1, 2, 2, -1, 1]
    assert click.merge(profiles, np.array([0, 1, 2, 3, -1, 4]), 0.3).tolist() == [0, 0, 1, 1, -1, 0]


def test_threads_change_nothing_and_the_model_is_noted():
    matrix = planted(1, size=130, samples=10, noise=1, missing=0.03)[0]
    task = make_task("click", matrix, threads=3)
    for one, several in zip(sweep("click", matrix), click.sweep(task), strict=True):
        assert np.array_equal(one.labels, several.labels)
        assert np.all(one.sizes >= 15)
    assert [note.startswith("Fitted model") for note in task.notes] == [True]


@pytest.mark.parametrize(
    ("matrix", "reason"), [(np.eye(3), "needs at least 15 genes"), (np.eye(20), "no group of similar")]
)
def test_data_that_cannot_be_modelled_is_refused(matrix, reason):
    with pytest.raises(NotApplicableError, match=reason):
        sweep("click", matrix)
