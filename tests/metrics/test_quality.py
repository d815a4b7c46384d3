import numpy as np
import pytest
from sklearn.metrics import silhouette_score

from clustrobust.data.expression import Expression
from clustrobust.data.missing import fill_missing
from clustrobust.metrics import quality
from clustrobust.runs import Run
from support import planted


def measure(matrix, labels):
    expression = Expression([], [], [], np.arange(len(matrix)), matrix, 3)
    return quality.measure_quality([Run.from_labels("run", labels)], expression, seed=0)[0]


@pytest.mark.parametrize("seed", range(12))
def test_matches_scikit_learn_and_brute_force(seed):
    rng = np.random.default_rng(seed)
    matrix, labels = planted(seed, size=25, noise=1 + seed % 3, loose=15, missing=0.05)
    matrix *= rng.choice([1, -1 if seed % 2 else 1], size=(len(matrix), 1))
    matrix += labels[:, None] * rng.random() + rng.normal(size=(len(matrix), 1))
    labels[:2] = 20, 21
    found = measure(matrix, labels)

    rows, labels = fill_missing(matrix)[labels >= 0], labels[labels >= 0]
    r = np.corrcoef(rows)
    widths = [silhouette_score(np.maximum(1 - each, 0), labels, metric="precomputed") for each in (r, abs(r))]
    mates = (labels == labels[:, None]) & ~np.eye(len(rows), dtype=bool)
    within = np.mean([abs(r[row, mates[row]]).mean() for row in range(2, len(rows))])
    assert (found.silhouette, found.within_correlation) == pytest.approx((max(widths), within), abs=1e-5)
    assert found.silhouette_items == len(rows)

    fitted = np.array([rows[labels == label].mean(axis=0) for label in labels])
    residual = rows.mean(axis=1) - fitted.mean(axis=1)
    explained = 1 - residual.var(ddof=len(set(labels))) / rows.mean(axis=1).var(ddof=1)
    of_between = fitted.mean(axis=1).var() / fitted.var(axis=0).mean()
    assert found.level_share == pytest.approx(max(min(explained, of_between), 0))


def test_joining_and_parting_mirror_images_are_both_good():
    matrix, labels = planted(0, noise=0.3)
    mirrored = np.arange(len(labels)) % 2
    matrix[mirrored == 1] *= -1
    for clustering in (labels, 2 * labels + mirrored):
        found = measure(matrix, clustering)
        assert min(found.silhouette, found.within_correlation) > 0.85


def test_a_sample_estimates_the_whole(monkeypatch):
    matrix, labels = planted(0, size=100, noise=1)
    whole = measure(matrix, labels)
    monkeypatch.setattr(quality, "SAMPLE_ITEMS", 150)
    sampled = measure(matrix, labels)
    assert (whole.silhouette_items, sampled.silhouette_items) == (500, 150)
    assert sampled.silhouette == pytest.approx(whole.silhouette, abs=0.02)
    assert sampled == measure(matrix, labels)


def test_one_cluster_has_no_silhouette_and_identical_rows_score_zero():
    matrix = np.tile([1.0, 2, 4], (6, 1))
    assert np.isnan(measure(matrix, [0] * 6).silhouette)
    split = measure(matrix, [0, 1] * 3)
    assert (split.silhouette, split.level_share) == (0, 0)
