"""What follows a choice: `within`, `grade` and `predict`."""

import warnings

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clustrobust
from cell_files import made_up_cells
from clustrobust.errors import InputError
from clustrobust.selection import points, samples
from support import planted
from traps import cohort, table, three_conditions

CELLS = made_up_cells()
QUICK = {"settings": {"leiden": {"values": [0.2, 2]}}}


@pytest.fixture(autouse=True, scope="module")
def quicker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(samples, "DRAWS", 25)
        patch.setattr(samples, "NULLS", 29)
        yield


def split_at_random(labels, label, share=0.5):
    """The first `share` of that cluster's members, which are in no order, get another name."""
    labels = np.array(labels, object).astype(str).astype(object)
    members = np.flatnonzero(labels == str(label))
    labels[members[: int(share * len(members))]] = "half"
    return labels


# within


def test_within_a_cluster_of_samples_the_genes_are_chosen_afresh(monkeypatch):
    """The genes that tell the subtypes apart are not among the most variable of the whole cohort."""
    monkeypatch.setattr(points, "VARIABLE_GENES", 150)
    data, _ = cohort((20, 12), shift=20)
    subtypes = np.arange(32) % 2 * (np.arange(32) < 20)
    rng = np.random.default_rng(0)
    quiet = rng.normal(size=(100, 32)) + rng.normal(0, 3, (100, 1)) * subtypes
    data = pd.concat([data, pd.DataFrame(quiet, [f"q{at}" for at in range(100)], data.columns)])
    choice = clustrobust.choose(data, "samples", take="ward:k=2")
    assert choice.clusters["size"].tolist() == [20, 12]
    inner = choice.within(1)
    assert inner.labels.index.equals(data.columns[:20])
    assert adjusted_rand_score(subtypes[:20], inner.labels) == 1
    assert inner.markers.groupby("cluster")["gene"].first().str.startswith("q").all()
    pd.testing.assert_frame_equal(inner.candidates, clustrobust.choose(data.iloc[:, :20], "samples").candidates)
    assert choice.within(2).verdict == "no structure"
    for cluster, message in ((3, "numbered from 1 to 2"), ("x", "there is no cluster 'x'")):
        with pytest.raises(InputError, match=message):
            choice.within(cluster)


def test_within_a_cluster_of_cells_is_as_if_the_file_had_only_those():
    choice = clustrobust.choose(CELLS, labels="cell_type", **QUICK)
    inner = choice.within(1)
    alone = clustrobust.choose(CELLS[:90].copy(), **QUICK)
    assert (inner.verdict, len(inner.obs), len(inner.members)) == ("no structure", 90, 90)
    pd.testing.assert_frame_equal(inner.candidates, alone.candidates)
    with pytest.raises(InputError, match="has 40 cells, and dividing it needs at least 50"):
        choice.within(3)
    with pytest.raises(InputError, match="none to divide"):
        inner.within(1)


def test_a_given_cluster_is_divided_by_its_name():
    graded = clustrobust.grade(CELLS, ["2"] * 150 + ["1"] * 40, **QUICK)
    assert graded.within("2").clusters["size"].tolist() == [90, 60]


# grade


@pytest.mark.parametrize("share", [0.5, 0.15])
@pytest.mark.parametrize("items", ["samples", "cells", "genes"])
def test_real_clusters_are_stable_and_one_split_at_random_is_to_be_merged(items, share):
    if items == "samples":
        (data, truth), options = cohort((20, 10, 10)), {}
    elif items == "cells":
        data, truth, options = CELLS, np.repeat(range(3), (90, 60, 40)), QUICK
    else:
        (matrix, truth), options = planted(0, groups=3, size=50), {"algorithms": ["kmeans"]}
        data = table(matrix)
    graded = clustrobust.grade(data, split_at_random(truth, 0, share), items, **options)
    found = graded.clusters.set_index("label")
    assert found["merge_with"].dropna().to_dict() == {"0": "half", "half": "0"}
    assert set(found.index[found["grade"] == "stable"]) == {"1", "2"}
    assert found["stability"]["half"] < 0.75
    assert (graded.algorithm, graded.verdict, graded.finer) == ("given", "clusters", None)
    assert "2 of your 4" in repr(graded)


def test_slices_of_one_cloud_are_not_stable_however_well_they_come_back():
    cloud = np.random.default_rng(0).normal(size=(200, 10)) * np.r_[8, np.ones(9)]
    for data, items in ((cloud, "cells"), (cloud[:40].T, "samples")):
        halves = cloud[: len(cloud) if items == "cells" else 40, 0] > 0
        graded = clustrobust.grade(data, halves, items)
        assert graded.verdict == "no structure"
        assert graded.clusters["merge_with"].notna().all() and "stable" not in set(graded.clusters["grade"])


def test_wgcnas_modules_may_have_both_signs_and_grey_is_none(tmp_path):
    matrix, truth = planted(0, groups=3, size=40, loose=60)
    matrix[:18] *= -1
    colours = np.array(["turquoise", "blue", "brown", "grey"], object)[truth]
    colours[-20:], colours[-23:-20], colours[-24] = "red", "pink", "tan"
    modules = pd.DataFrame(
        {"gene": table(matrix).index.str.upper(), "moduleColor": colours, "kME": np.arange(180) / 200}
    )
    modules[::-1].to_csv(tmp_path / "wgcna.csv")
    with pytest.warns(UserWarning, match="matched by id, in any case"):
        graded = clustrobust.grade(table(matrix), tmp_path / "wgcna.csv", algorithms=["kmeans"])
    grades = graded.clusters.set_index("label")["grade"].to_dict()
    assert grades == {
        "turquoise": "stable",
        "blue": "stable",
        "brown": "stable",
        "red": "dissolved",
        "pink": "dissolved",
    }
    assert graded.members["reason"][[130, 156]].tolist() == [
        "you gave it no cluster",
        "its module has no other gene",
    ]


def test_a_module_of_noise_is_not_stable_and_wgcnas_0_is_no_module():
    data, modules = three_conditions(replicates=6)[0], np.r_[np.arange(200) // 50 + 1, [0] * 200]
    noise = clustrobust.grade(data, pd.Series("noise", data.index[200:]), algorithms=["kmeans"])
    assert noise.clusters["grade"].tolist() == ["dissolved"]
    with pytest.warns(UserWarning, match="200 genes labelled 0 were taken as unassigned"):
        graded = clustrobust.grade(data, modules, algorithms=["kmeans"])
    assert graded.clusters.set_index("label")["grade"].to_dict() == dict.fromkeys("1234", "stable")


def test_clusters_are_matched_by_name_and_may_be_a_column_of_obs():
    by_column = clustrobust.grade(CELLS, "cell_type", **QUICK)
    by_name = clustrobust.grade(CELLS, CELLS.obs["cell_type"][:9:-1], **QUICK)
    assert by_column.clusters["size"].tolist() == [90, 60, 40]
    assert by_name.labels.tolist() == [-1] * 10 + by_column.labels.tolist()[10:]


@pytest.mark.parametrize(
    ("clusters", "options", "message"),
    [
        ("nothing", {}, "--clusters nothing is neither a file nor a column"),
        ([1, 2, 3], {}, "has 3 labels, but the data have 190"),
        (np.arange(190) / 7, {}, "does not hold clusters"),
        ([-1] * 190, {}, "has no cluster for any"),
        (CELLS.obs, {}, "not clear which column has the clusters"),
        ("cell_type", {"take": "leiden"}, "grade: .*'take'"),
    ],
)
def test_bad_clusters_get_a_message(clusters, options, message):
    with pytest.raises(InputError, match=message):
        clustrobust.grade(CELLS, clusters, **options)


# predict


@pytest.fixture(scope="module")
def subtypes(quicker):
    """A choice on counts of half a cohort; the other half; and its classes."""
    logs, classes = cohort((24, 16, 12), genes=300)
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(2 ** (logs / 2 + 2) * rng.uniform(1, 4, 52)), logs.index, logs.columns)
    return clustrobust.choose(clustrobust.read(counts.iloc[:, ::2]), "samples"), counts.iloc[:, 1::2], classes[1::2]


def test_new_samples_join_their_class_alone_or_together_and_in_any_order_of_genes(subtypes, tmp_path):
    choice, new, classes = subtypes
    found = choice.predict(new)
    assert found["cluster"].tolist() == (classes + 1).tolist() and found["confidence"].min() > 0.9
    pd.testing.assert_frame_equal(choice.predict(new[::-1]), found)
    pd.testing.assert_frame_equal(choice.predict(clustrobust.read(new)), found)
    new.iloc[:, [5]].to_csv(tmp_path / "one.tsv", sep="\t", index_label="gene")
    for one in (new.iloc[:, 5], tmp_path / "one.tsv"):
        assert choice.predict(one).to_numpy() == pytest.approx(found.iloc[[5]].to_numpy())


def test_a_sample_of_no_class_has_a_low_confidence(subtypes):
    choice, new, _ = subtypes
    typical = np.log2(new + 1).mean(axis=1)
    stranger = 2 ** (typical + np.random.default_rng(1).normal(size=len(new)))
    with pytest.warns(UserWarning, match="1 has a confidence below 0.5"):
        assert choice.predict(stranger.round())["confidence"].item() < 0.1


def test_too_few_shared_genes_are_an_error(subtypes):
    choice, new, classes = subtypes
    with pytest.warns(UserWarning, match="have 200 of the 300 genes"):
        assert choice.predict(new[:200])["cluster"].tolist() == (classes + 1).tolist()
    for unfit in (new[:100], new.rename(index="x{}y".format), new.T):
        with pytest.raises(InputError, match="at least half are needed"):
            choice.predict(unfit)
    with pytest.raises(InputError, match="these are cells"):
        clustrobust.choose(anndata.AnnData(CELLS.X), **QUICK).predict(new)


def test_the_eigengenes_of_new_samples_are_on_the_scale_of_the_old():
    matrix, _ = planted(0, groups=3, size=40, samples=40, noise=0.3)
    matrix[:10] *= -1
    data = table(matrix + np.arange(120)[:, None] / 10)
    choice = clustrobust.choose(data.iloc[:, :30], algorithms=["kmeans"])
    found = choice.predict(data[::-1])
    pd.testing.assert_frame_equal(found[:30], choice.eigengenes)
    for cluster, members in choice.members.groupby("cluster"):
        genes = data.loc[members["item"]].iloc[:, 30:].mul(members["sign"].to_numpy(float), axis=0)
        assert np.corrcoef(genes.mean(), found[f"cluster_{cluster}"][30:])[0, 1] > 0.99


def test_new_samples_lose_their_offsets_as_the_old_did_and_another_scale_is_warned_of():
    rng, (matrix, _) = np.random.default_rng(0), planted(0, groups=3, size=40, loose=300)
    data = table(matrix / 2 + rng.normal(8, 2, (420, 1)) + rng.normal(0, 1, 30))
    choice = clustrobust.choose(data, algorithms=["kmeans"])
    assert "was subtracted" in repr(choice)
    with warnings.catch_warnings(action="error"):
        pd.testing.assert_frame_equal(choice.predict(data + rng.normal(size=30)), choice.eigengenes)
    for rescaled in (data * np.log(2), data.sub(data.mean(axis=1), axis=0)):
        with pytest.warns(UserWarning, match="seem to be on another scale"):
            choice.predict(rescaled)
