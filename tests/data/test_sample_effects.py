import numpy as np
import pytest

from clustrobust.data.sample_effects import near_duplicates, offsets, outliers, size_factors
from support import planted
from validation.harness import rscript_with, run_r

DEPTHS = np.geomspace(0.5, 2, 8)


def counts(seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(rng.normal(4, 2, (1000, 1))) * DEPTHS).astype(float)


def test_size_factors_are_deseq2s():
    if rscript_with("DESeq2") is None:
        pytest.skip("DESeq2 is not installed")
    assert size_factors(counts(0)) == pytest.approx(
        run_r("size_factors", "DESeq2", {"counts": counts(0)})["factors"].ravel()
    )


def test_size_factors_follow_the_depth_and_not_a_dominant_gene_a_module_or_an_empty_sample():
    values = counts(1)
    values[:300, :3] *= 4
    values[0, ::2] = 1e7
    assert size_factors(values) == pytest.approx(DEPTHS, rel=0.03)
    assert size_factors(np.c_[values, np.zeros(1000)]) == pytest.approx([*size_factors(values), 1])
    assert size_factors(values[:50]) is None


@pytest.mark.parametrize("seed", range(5))
def test_offsets_are_found_beside_modules_and_modules_are_not_taken_for_offsets(seed):
    matrix, _ = planted(seed, groups=3, size=100, samples=20, loose=1700, missing=0.02)
    matrix[:300] *= 2
    shifts = np.random.default_rng(seed).normal(0, 0.7, 20)
    assert offsets(matrix + shifts) == pytest.approx(shifts - shifts.mean(), abs=0.25)
    assert offsets(matrix) is None
    assert all(offsets(planted(seed, groups, 200, samples=20)[0]) is None for groups in range(2, 7))


def test_a_noisy_sample_is_an_outlier_and_one_in_which_a_module_responds_is_not():
    matrix = np.random.default_rng(0).normal(size=(500, 12))
    matrix[:75, 3] += 10
    assert outliers(matrix) is None
    matrix[:, 7] *= 5
    matrix[0, 7] = matrix[1, :7] = np.nan
    found = outliers(matrix)
    assert (found.samples.tolist(), found.ratios.tolist()) == ([7], [pytest.approx(5, rel=0.2)])
    scaled = found.scaled_down(matrix)
    assert np.nanstd(scaled[100:, 7]) == pytest.approx(1, rel=0.2)
    assert np.delete(scaled, 7, axis=1) == pytest.approx(np.delete(matrix, 7, axis=1), nan_ok=True)
    assert (np.isnan(scaled) == np.isnan(matrix)).all()


def test_near_duplicates_are_found_whatever_the_genes_levels():
    rng = np.random.default_rng(0)
    origins = np.array([0, 1, 2, 0, 3, 4, 5, 4, 4, 6])
    matrix = rng.normal(8, 3, (500, 1)) + rng.normal(size=(500, 7))[:, origins] + rng.normal(0, 0.2, (500, 10))
    groups = near_duplicates(matrix)
    assert (np.equal.outer(groups, groups) == np.equal.outer(origins, origins)).all()
