"""Gene modules on data with technical effects and batches."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clustrobust
from benchmarks.choosing.artefacts import EFFECTS, with_effect
from support import planted
from traps import independent_genes, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUICK = {"algorithms": ["ward", "kmeans"], "settings": {name: {"values": [5, 10, 30]} for name in ("ward", "kmeans")}}
TRAPS = independent_genes()


@pytest.mark.parametrize("trap", TRAPS)
def test_independent_genes_with_a_technical_effect_have_no_structure(trap):
    assert clustrobust.choose(TRAPS[trap], algorithms=["ward", "kmeans"]).verdict == "no structure"


def test_without_adjustment_the_shuffled_samples_still_guard_the_verdict():
    choice = clustrobust.choose(TRAPS["logs with an offset for each sample"], adjust=False, **QUICK)
    assert choice.candidates["score"].max() > 0.3
    assert choice.verdict == "no structure"


@pytest.mark.parametrize("effect", EFFECTS)
def test_modules_are_found_beside_a_technical_effect(effect):
    values, truth = with_effect(effect, 0, modules=4)
    assert adjusted_rand_score(truth, clustrobust.choose(values, **QUICK).labels) > 0.9


def test_an_outlier_and_near_duplicates_are_named():
    with pytest.warns(UserWarning, match=r"'s0' is an outlier, with 8\.\d times the variation"):
        clustrobust.choose(TRAPS["one sample has 8 times the noise"], **QUICK)
    choice = clustrobust.choose(TRAPS["each sample twice, and no sample table"], **QUICK)
    assert choice.folds[:10].tolist() == choice.folds[10:].tolist()
    assert "near-duplicates of others, such as 's0' and 's10'" in " ".join(repr(choice).split())


@pytest.mark.parametrize("items", ["genes", "samples"])
def test_counts_in_memory_give_the_result_of_their_file(tmp_path, items):
    counts = with_effect("dominant gene", 1, modules=4)[0][900:]
    counts.iloc[0], counts.iloc[1] = 0, counts.iloc[1] * 1000
    counts.to_csv(tmp_path / "counts.tsv", sep="\t", index_label="gene")
    options = QUICK if items == "genes" else {"algorithms": ["ward"], "take": "ward:k=2"}
    with pytest.warns(UserWarning, match="prepared as a file's are, with logcpm"):
        in_memory = clustrobust.choose(counts, items, **options)
    from_file = clustrobust.choose(clustrobust.read(tmp_path / "counts.tsv"), items, **options)
    pd.testing.assert_frame_equal(in_memory.candidates, from_file.candidates)
    pd.testing.assert_frame_equal(in_memory.clusters, from_file.clusters)
    assert in_memory.labels.index.equals(counts.index if items == "genes" else counts.columns)


def test_size_factors_apply_only_to_the_values_that_were_read():
    data = clustrobust.read(TRAPS["one gene takes 5-40% of the reads"])
    assert "size factor" in repr(clustrobust.choose(data.iloc[:, ::-2], **QUICK))
    assert "size factor" not in repr(clustrobust.choose(data - data.mean(), **QUICK))


# Batches


@pytest.fixture(scope="module")
def batched():
    """Three modules, then 100 genes that only respond to the batch, then noise. Each condition is in both batches."""
    by_condition, truth = planted(0, groups=3, size=50, samples=12, noise=0, loose=250)
    rng, batch = np.random.default_rng(0), np.arange(24) % 2
    values = np.repeat(by_condition * (truth >= 0)[:, None], 2, axis=1) + rng.normal(0, 0.3, (400, 24))
    values[150:250] += 2 * batch
    values[-1] = batch
    data = table(values)
    return data, pd.DataFrame({"condition": np.arange(24) // 2, "batch": batch}, data.columns), truth


def test_a_batch_is_removed_however_it_is_named(batched, tmp_path):
    data, samples, truth = batched
    choice = clustrobust.choose(data, sample_table=samples, **QUICK)
    assert adjusted_rand_score(truth, choice.labels) > 0.97
    assert choice.clusters["batch_association"].tolist() == [0, 0, 0]
    assert choice.members["reason"].iloc[-1] == "set aside: constant once technical effects are removed"
    renamed = samples.rename(columns={"batch": "day"})
    samples.to_csv(tmp_path / "batches.csv", index_label="sample")
    for batch in ("day", renamed["day"], renamed["day"].tolist(), tmp_path / "batches.csv"):
        assert clustrobust.choose(data, sample_table=renamed, batch=batch, **QUICK).members.equals(choice.members)
    blanks = [None, "b", np.nan, "b"] * 6
    assert clustrobust.choose(data, sample_table=renamed, batch=blanks, **QUICK).labels.equals(choice.labels)
    with pytest.raises(clustrobust.InputError, match=r"--batch plate is neither a file nor a column.*'day'"):
        clustrobust.choose(data, sample_table=renamed, batch="plate", **QUICK)


def test_without_adjustment_the_batchs_module_is_pointed_out(batched):
    data, samples, _ = batched
    with pytest.warns(UserWarning, match="1 of 4 modules mainly follows the batch"):
        choice = clustrobust.choose(data, sample_table=samples, adjust=False, **QUICK)
    assert choice.clusters["batch_association"].round(1).tolist() == [1, 0, 0, 0]
    assert set(choice.labels[150:250]) == {1}


@pytest.mark.parametrize(("batch", "why"), [(np.arange(24) // 12, "confounded"), (np.arange(24), "batch of its own")])
def test_a_batch_that_cannot_be_removed_stays_and_the_user_is_told_why(batched, batch, why):
    data, samples, _ = batched
    with pytest.warns(UserWarning, match=f"was not removed, because .*{why}"):
        choice = clustrobust.choose(data, sample_table=samples.assign(batch=batch), **QUICK)
    assert choice.labels.equals(clustrobust.choose(data, sample_table=samples[["condition"]], **QUICK).labels)


def test_removing_many_small_batches_makes_no_modules_of_noise():
    data = table(np.random.default_rng(0).normal(size=(600, 16)))
    assert clustrobust.choose(data, batch=np.arange(16) // 2, algorithms=["ward"]).verdict == "no structure"


@pytest.mark.parametrize(("conditions", "batches"), [(2, 5), (3, 3), (4, 3), (2, 2)])
def test_a_design_with_each_condition_in_each_batch_gives_its_modules_and_none_of_noise(conditions, batches):
    rng, repeats = np.random.default_rng(0), 3 if batches == 2 else 1
    samples = pd.DataFrame([*np.ndindex(conditions, batches)] * repeats, columns=["condition", "batch"])
    samples = samples.add_prefix("s", axis=0)
    noise = table(rng.normal(0, 0.2, (800, len(samples))) + rng.normal(size=(800, batches))[:, samples["batch"]])
    assert clustrobust.choose(noise, sample_table=samples, **QUICK).verdict == "no structure"
    response = np.outer(np.repeat([2, -2, 0, 0], 200), samples["condition"] == 1)
    labels = clustrobust.choose(noise + response, sample_table=samples, **QUICK).labels
    assert adjusted_rand_score(np.repeat([0, 1, 2, 2], 200), labels) > 0.8


@pytest.mark.parametrize("pairs", [6, 8])
def test_a_few_duplicated_samples_make_no_modules_of_the_noise_beside_real_ones(pairs):
    matrix, truth = planted(0, groups=3, size=40, samples=pairs, noise=0.15, loose=180)
    twice = np.hstack([matrix, matrix + np.random.default_rng(0).normal(0, 0.1, matrix.shape)])
    choice = clustrobust.choose(twice, **QUICK)
    assert len(choice.clusters) == 3
    assert adjusted_rand_score(truth, choice.labels) > 0.8
