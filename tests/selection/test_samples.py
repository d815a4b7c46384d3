from dataclasses import replace

import numpy as np
import pytest

from clustrobust.algorithms.candidates import candidate_algorithms
from clustrobust.data.batch import BatchModel
from clustrobust.selection import samples
from clustrobust.selection.clusterer import SubsetClusterer
from clustrobust.selection.resampling import draws_of, over_all_items
from clustrobust.selection.samples import (
    SampleClustering,
    adjusted_p,
    ambiguity,
    components_of,
    consensus_labels,
    consensus_of,
    explained_share,
    judge_samples,
    null_dataset,
    reruns_of,
    sample_clusterings,
)
from support import points_of
from validation.consensus import IN_R, centred, our_consensus
from validation.sweeps import demo_matrix, stored_reference


def clusterer(name, **settings):
    return SubsetClusterer(name, candidate_algorithms({name: settings}, [name], "samples")[0].plan, 1)


@pytest.mark.parametrize("linkage", IN_R)
def test_the_matrices_equal_consensus_cluster_pluss_on_its_resamples(linkage):
    consensus = our_consensus(centred(demo_matrix("golub")), linkage, stored_reference("consensus", "draws"))
    assert consensus == pytest.approx(stored_reference("consensus", linkage), abs=1e-9)


@pytest.mark.parametrize("linkage", ["ward", "mcquitty"])
def test_sharing_the_distances_changes_no_resamples_clusters(linkage):
    algorithm, points, draws = (
        clusterer(linkage).fitted(25),
        np.random.default_rng(0).normal(size=(25, 9)),
        draws_of(25, 5, 0),
    )
    runs = list(algorithm.cluster(points, 1))
    alone = over_all_items([algorithm.recluster(points, drawn, 0, runs) for drawn in draws], draws, 25)
    shared = reruns_of(algorithm, points, draws, runs)
    assert np.array_equal(list(map(consensus_of, alone)), list(map(consensus_of, shared)))


def test_an_unclustered_sample_counts_as_drawn_and_an_absent_one_does_not():
    consensus = consensus_of(np.array([[0, 0, -1], [0, 0, 0], [1, -2, -2], [-1, -1, -2]]))
    assert consensus[np.triu_indices(3, 1)] == pytest.approx([2 / 3, 1 / 2, 1 / 2])
    assert ambiguity(np.array([[1, 0.1, 0.5], [0.1, 1, 0.9], [0.5, 0.9, 1]])) == pytest.approx(1 / 3)


def test_an_isolated_pair_is_no_cluster():
    groups = np.array([0, 0, 1, 1, 1, 2, 2, 2, 2])
    assert consensus_labels(1.0 * (groups == groups[:, None]), 3).tolist() == [-1, -1, 1, 1, 1, 0, 0, 0, 0]


def test_two_clusters_can_explain_the_first_axis_alone_and_an_outlier_explains_nothing():
    points, spectrum = np.array([[-3.0, 1], [-1, -1], [1, -1], [3, 1], [0, 0]]), np.array([20, 4])
    assert explained_share(points, np.array([0, 0, 1, 1, -1]), spectrum) == pytest.approx(16 / 20)
    assert explained_share(points, np.array([-1, 0, 1, -1, -1]), spectrum) == pytest.approx(2 / 20)


@pytest.mark.parametrize(("sample_count", "genes"), [(12, 40), (40, 5)])
def test_a_null_has_exactly_the_genes_means_and_covariance(sample_count, genes):
    points = np.random.default_rng(0).exponential(size=(sample_count, genes))
    points -= points.mean(axis=0)
    null = null_dataset(components_of(points), BatchModel([""] * sample_count, []), np.random.default_rng(1))
    assert np.cov(null.T) == pytest.approx(np.cov(points.T))
    assert null.mean(axis=0) == pytest.approx(0)
    assert not np.allclose(null @ null.T, points @ points.T)


def test_a_null_lacks_the_batch_effects_that_were_removed_from_the_data():
    """In batches of two, each sample becomes the mirror image of another, which must not count as structure."""
    batches = BatchModel([""] * 12, [list("aabbccddeeff")])
    points = batches.without_batches(np.random.default_rng(0).normal(size=(40, 12))).T
    points -= points.mean(axis=0)
    null = null_dataset(components_of(points), batches, np.random.default_rng(1))
    assert null[::2] == pytest.approx(-null[1::2])
    assert np.cov(null.T) == pytest.approx(np.cov(points.T))


def test_p_is_exact_over_all_candidates(monkeypatch):
    """Each null in turn takes the data's place, and at most one in ten may then reach p = 0.1."""
    monkeypatch.setattr(samples, "NULLS", 29)
    monkeypatch.setattr(samples, "DRAWS", 20)
    points = np.random.default_rng(0).normal(size=(24, 30)) * np.r_[4, np.ones(29)]
    found = [
        clustering
        for name in ("ward", "average")
        for clustering in sample_clusterings(clusterer(name), points_of("samples", points))
    ]
    turns = (
        [
            replace(clustering, pac=np.roll(clustering.pac, at), explained=np.roll(clustering.explained, at))
            for clustering in found
        ]
        for at in range(30)
    )
    ranks = np.round(30 * np.sort([adjusted_p(turn).min() for turn in turns]))
    assert (ranks >= np.arange(1, 31)).all()
    assert np.mean(ranks == np.arange(1, 31)) > 0.8  # the others are ties


def candidate(count, stability, silhouette, explained=0.9, pac=0.2):
    nulls = 0.4 + np.random.default_rng(count).random(99) / 10
    measures = np.full(count, stability), np.ones(60), np.zeros((1, 60), int), silhouette
    return SampleClustering(
        "a", f"k={count}", np.arange(60) % count, *measures, np.full(100, pac), np.r_[explained, nulls]
    )


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ([(2, 1, 0.3), (3, 0.8, 0.2), (4, 0.9, 0.1), (5, 0.7, 0.4)], (True, False, 3)),
        ([(2, 1, 0.28, 0.9, 0), (3, 0.8, 0.3), (4, 0.85, 0.2), (5, 0.7, 0.4)], (True, False, 3)),
        ([(2, 1, 0.28, 0.9, 0), (4, 0.95, 0.2)], (True, False, 4)),
        ([(2, 1, 0.5, 0.9, 0), (4, 1, 0.2, 0.9, 0), (5, 0.8, 0.1)], (True, False, 4)),
        ([(2, 0.6, 0.3), (3, 0.7, 0.1)], (True, True, 3)),
        ([(2, 1, 0.3, 0.45), (3, 1, 0.1, 0.45)], (False, False, 2)),
    ],
)
def test_the_finest_stable_candidate_is_chosen_unless_its_silhouette_is_much_lower(candidates, expected):
    verdict = judge_samples([candidate(*measures) for measures in candidates])
    assert (verdict.has_clusters, verdict.borderline, verdict.candidates["clusters"].iloc[0]) == expected
