"""`clustrobust.choose` for samples and for cells."""

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clustrobust
import traps
from benchmarks.grouping.samples import planted
from cell_files import made_up_cells, write_h5ad
from clustrobust.errors import InputError, TooLargeError
from clustrobust.selection import points, samples
from support import shared_file
from traps import cohort

CELLS = made_up_cells()


@pytest.fixture(autouse=True)
def quicker(monkeypatch):
    monkeypatch.setattr(samples, "DRAWS", 25)
    monkeypatch.setattr(samples, "NULLS", 29)


@pytest.mark.parametrize("sizes", [(8, 8), (14, 10, 8, 6)])
def test_planted_classes_of_samples_are_found_despite_missing_values(sizes):
    data, classes = cohort(sizes)
    choice = clustrobust.choose(data.mask(np.random.default_rng(0).random(data.shape) < 0.02), "samples")
    assert (choice.verdict, choice.labels.tolist()) == ("clusters", (classes + 1).tolist())
    assert choice.labels.index.equals(data.columns)
    assert choice.clusters["stability"].min() > 0.9
    first = choice.markers.iloc[0]
    assert data.loc[first["gene"]].groupby(classes).mean().idxmax() == first["cluster"] - 1
    assert choice.consensus.loc["s0", ["s1", data.columns[-1]]].tolist() == [1, 0]


def test_a_clear_small_class_is_found_and_the_large_one_is_not_cut():
    matrix, classes = planted((50, 5), 1, 0)
    assert clustrobust.choose(matrix, "samples").labels.tolist() == (classes + 1).tolist()


def test_gaussian_samples_have_no_structure_even_with_an_outlier():
    for seed in range(3):
        data, _ = cohort([30], seed=seed)
        data["s0"] += 4 * np.random.default_rng(seed).normal(size=len(data))
        with pytest.warns(UserWarning, match="'s0' is an outlier"):
            choice = clustrobust.choose(data, "samples")
        assert (choice.verdict, set(choice.labels), len(choice.clusters)) == ("no structure", {-1}, 0)
        assert choice.markers.empty and choice.algorithm is None and choice.consensus.shape == (29, 29)
    with pytest.warns(UserWarning, match="outlier"):
        taken = clustrobust.choose(data, "samples", take="complete:k=2")
    assert (taken.verdict, set(taken.labels)) == ("no structure", {-1, 1, 2})
    assert "the clusters of complete:k=2 are given as requested" in repr(taken)


def test_genes_are_picked_by_their_variance_before_the_matrix_is_transposed(monkeypatch):
    monkeypatch.setattr(points, "VARIABLE_GENES", 150)
    data, _ = cohort((8, 8))
    quiet = pd.DataFrame(np.tile([0, 0.5], (3000, 8)), columns=data.columns)
    alone = clustrobust.choose(data, "samples", algorithms="ward")
    among = clustrobust.choose(pd.concat([quiet, data]), "samples", algorithms="ward")
    pd.testing.assert_frame_equal(alone.candidates, among.candidates)
    assert "the 150 most variable of 3,150" in repr(among)


def test_labels_are_compared_and_never_enter_the_choice():
    data, classes = cohort((8, 8))
    labels = pd.DataFrame({"diagnosis": np.arange(16) % 2, "plate": classes}, data.columns)[::-1]
    with pytest.warns(UserWarning, match="mainly follow the batch 'plate'"):
        choice = clustrobust.choose(data, "samples", labels=labels, threads=2)
    assert choice.agreement["adjusted_rand"].tolist() == pytest.approx(
        [adjusted_rand_score(classes, np.arange(16) % 2), 1]
    )
    pd.testing.assert_frame_equal(choice.candidates, clustrobust.choose(data, "samples").candidates)


def test_a_sample_with_mostly_missing_values_is_filtered_out():
    data, _ = cohort((8, 8))
    data.iloc[10:, 3] = np.nan
    members = clustrobust.choose(data, "samples", algorithms="ward").members
    assert members["reason"][members["cluster"].isna()].to_dict() == {3: "set aside: most of its values are missing"}


def test_any_algorithm_can_be_named(monkeypatch):
    monkeypatch.setattr(samples, "DRAWS", 8)
    data, classes = cohort((8, 8), shift=2)
    settings = {
        "custom": {"estimator": KMeans(n_init=1), "vary": "n_clusters", "values": [2, 14]},
        "kmeans": {"values": [2]},
    }
    choice = clustrobust.choose(data, "samples", algorithms=["custom", "kmeans"], settings=settings)
    assert set(choice.candidates["candidate"]) == {"custom:n_clusters=2", "kmeans:k=2"}
    assert adjusted_rand_score(classes, choice.take("custom").labels) == 1


def test_cells_of_planted_types_are_found_with_their_markers(tmp_path):
    choice = clustrobust.choose(CELLS, labels="cell_type")
    assert (choice.verdict, choice.borderline, choice.warnings) == ("clusters", False, [])
    assert choice.labels.tolist() == [1] * 90 + [2] * 60 + [3] * 40
    assert choice.agreement.set_index("label")["adjusted_rand"]["cell_type"] == 1
    top = choice.markers.groupby("cluster").head(10)
    assert (top["gene"].str[1:].astype(int) // 20 + 1 == top["cluster"]).all()
    assert CELLS.obs.join(choice.obs)["clustrobust_cluster"].cat.categories.tolist() == ["1", "2", "3"]
    for same in (write_h5ad(tmp_path / "a.h5ad", CELLS), clustrobust.read(CELLS)):
        pd.testing.assert_frame_equal(clustrobust.choose(same, threads=2).candidates, choice.candidates)


def test_the_tree_gives_each_cluster_the_parent_with_most_of_its_cells():
    choice = clustrobust.choose(CELLS, settings={"leiden": {"values": [0.1, 4]}})
    shared = pd.crosstab(*(choice.memberships[f"leiden:resolution={value}"] for value in (4, 0.1)))
    fine = choice.tree.query("run == 'resolution=4'")
    assert fine["parent"].tolist() == shared.idxmax(axis=1).tolist()
    assert fine["size"].tolist() == shared.sum(axis=1).tolist()


@pytest.mark.parametrize("stretch", [1, 8])
def test_one_cloud_of_cells_has_no_structure_even_if_its_slices_are_stable(stretch):
    cloud = np.random.default_rng(0).normal(size=(200, 10)) * np.r_[stretch, np.ones(9)]
    choice = clustrobust.choose(cloud, "cells", settings={"leiden": {"values": [0.05, 0.2, 0.3, 0.5, 1]}})
    assert (choice.verdict, set(choice.labels)) == ("no structure", {-1})
    plain = choice.candidates[choice.candidates["run"].str.startswith("resolution")]
    assert stretch == 1 or (plain["stability"] >= 0.75).any()


def test_one_type_at_two_depths_gets_a_warning():
    cells = made_up_cells(sizes=[200], depths=np.repeat([150, 6000], 100))
    with pytest.warns(UserWarning, match="mainly follow sequencing depth"):
        clustrobust.choose(cells, settings={"leiden": {"values": [0.2]}})


def test_one_noisy_sample_is_left_out_and_hides_no_class():
    with pytest.warns(UserWarning, match="'s0' is an outlier"):
        choice = clustrobust.choose(traps.two_classes_and_an_outlier(), "samples")
    assert choice.labels.tolist() == [-1] + [2] * 9 + [1] * 10
    assert choice.members["reason"][0] == "set aside: it is an outlier"
    with pytest.warns(UserWarning, match="'s0' is an outlier"):
        kept = clustrobust.choose(traps.two_classes_and_an_outlier(), "samples", adjust=False)
    assert kept.consensus.shape == (20, 20)


def test_empty_droplets_are_left_out_and_are_no_cell_type():
    with pytest.warns(UserWarning, match="left out as empty droplets"):
        choice = clustrobust.choose(anndata.AnnData(traps.cells((75, 75), empty=150)))
    assert choice.clusters["size"].tolist() == [75, 75]
    assert choice.members["reason"][150:].str.contains("empty droplet|no counts").all()


def test_cells_that_are_all_shallow_are_not_taken_for_empty_droplets():
    assert len(clustrobust.read(made_up_cells(depths=70))) == 190


@pytest.mark.parametrize("sizes", [(294, 6), (145, 145, 10)])
def test_rare_cell_types_are_found(sizes):
    choice = clustrobust.choose(anndata.AnnData(traps.cells(sizes)), settings={"leiden": {"values": [2]}})
    assert adjusted_rand_score(np.repeat(range(len(sizes)), sizes), choice.labels) == 1


@pytest.mark.parametrize("dimensions", [5, 30])
def test_cell_types_that_lie_in_one_direction_are_told_apart(dimensions):
    types = np.repeat(range(5), [150, 100, 50, 50, 30])
    cloud = np.random.default_rng(0).normal(size=(len(types), dimensions))
    cloud[:, 0] += np.array([0, 12, 24, 36, -12])[types]
    choice = clustrobust.choose(cloud, "cells", settings={"leiden": {"values": [2]}})
    assert adjusted_rand_score(types, choice.labels) > 0.98


def test_a_named_batch_of_samples_is_removed_and_one_that_only_looks_like_it_is_not():
    data, classes = cohort((12, 12))
    plates = np.arange(24) % 2
    data += 3 * np.random.default_rng(1).normal(size=(len(data), 2))[:, plates]
    table = pd.DataFrame({"batch": plates, "diagnosis": classes}, data.columns)
    corrected = clustrobust.choose(data, "samples", batch=table)
    assert adjusted_rand_score(classes, corrected.labels) == 1
    assert corrected.clusters["batch_association"].tolist() == [0, 0]
    assert "'batch' (2 batches) was removed by linear regression" in repr(corrected)
    first = corrected.markers.iloc[0]
    assert first["effect"] > 2  # which the batch effect would dilute
    for options in ({"sample_table": table}, {"batch": table, "adjust": False}):
        with pytest.warns(UserWarning, match="mainly follow the batch"):
            left = clustrobust.choose(data, "samples", **options)
        assert (left.clusters["batch_association"] == 1).all()


def test_a_sample_that_is_alone_in_its_batch_is_left_out_unless_most_are():
    data, _ = cohort((8, 8))
    choice = clustrobust.choose(data, "samples", batch=["odd", *"ab" * 7, "a"])
    assert "alone in its batch" in choice.members["reason"][0]
    with pytest.warns(UserWarning, match="was not removed, because most samples are alone"):
        assert clustrobust.choose(data, "samples", batch=list("abcdefghijklmnop")).labels.min() == 1


def test_a_named_batch_of_cells_is_removed_by_harmony():
    rng, types, donors = np.random.default_rng(0), np.arange(600) % 3, np.arange(600) // 300
    cloud = rng.normal(size=(600, 10)) + 12 * np.eye(10)[types] + 7 * np.eye(10)[9] * donors[:, None]
    options = {"batch": donors, "settings": {"leiden": {"values": [2]}}}
    corrected = clustrobust.choose(cloud, "cells", **options)
    assert (adjusted_rand_score(types, corrected.labels), corrected.run) == (1, "separation=4.5")
    assert corrected.clusters["batch_association"].max() < 0.05
    with pytest.warns(UserWarning, match="mainly follow the batch"):
        assert len(clustrobust.choose(cloud, "cells", adjust=False, **options).clusters) == 6


def test_purified_blood_cells_fall_into_their_types():
    choice = clustrobust.choose(shared_file("cells/pbmc_facs.h5ad"), labels="subpop")
    assert choice.agreement["adjusted_rand"][0] >= 0.9


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (cohort([9])[0], {"items": "samples"}, "at least 10 of them, and the data have 9"),
        (cohort([12])[0].rename(columns={"s1": "s0"}), {"items": "samples"}, "Samples share a name: 's0'"),
        (cohort([12])[0], {"items": "samples", "labels": "nothing"}, "neither a file nor a column"),
        (cohort([12])[0], {"labels": "a"}, "labels applies to samples and cells. For genes, use"),
        (cohort([12])[0], {"items": "samples", "survival": "time"}, "the names of two columns"),
        (
            cohort([12])[0],
            {"items": "samples", "batch": pd.DataFrame({"kind": 1, "site": 2}, cohort([12])[0].columns)},
            "not clear which",
        ),
        (CELLS, {"survival": "time,event"}, "survival applies to samples"),
        (CELLS, {"items": "genes"}, "give --items cells"),
        (CELLS, {"min_size": 9}, "min_size applies to genes"),
        (CELLS.X, {"items": "cells"}, "looks like counts"),
        (CELLS.to_df(), {"items": "cells"}, "looks like counts"),
    ],
)
def test_bad_arguments_get_a_message(data, options, message):
    with pytest.raises(InputError, match=message):
        clustrobust.choose(data, **options)


def test_too_many_samples_are_refused_at_once():
    with pytest.raises(TooLargeError, match="the limit is 3,000"):
        clustrobust.choose(np.random.default_rng(0).normal(size=(5, 3001)), "samples")
