import math

import numpy as np
import pytest
from scipy.stats import f_oneway, rankdata
from sklearn.metrics import adjusted_rand_score

from clustrobust.errors import InputError
from clustrobust.io.sample_table import Label, gather_labels
from clustrobust.selection.compare_labels import compare

CLUSTERS = np.arange(120) % 4
ITEMS = ["007", "NA", "s2", "s3"]


def label(values, name="x", is_batch=False):
    return Label(name, list(map(str, values)), is_batch)


def test_only_items_with_a_cluster_and_a_label_count():
    clusters, cells = np.array([0, 0, 1, 1, 1, 0, -1, 1, 0]), ["a", "a", "b", "b", "a", "a", "b", "", "NA"]
    found = compare(clusters, [label(cells)], None)
    (row,) = found.agreement.to_dict("records")
    assert (row["items"], row["adjusted_rand"]) == (6, pytest.approx(adjusted_rand_score(cells[:6], clusters[:6])))
    assert found.crosstab.to_numpy().tolist() == [["x", "a", 1, 3], ["x", "a", 2, 1], ["x", "b", 2, 2]]
    assert "known for 6 of 8" in found.summary


def test_a_measurement_is_compared_by_the_variance_of_its_ranks():
    ages = np.random.default_rng(0).normal(CLUSTERS)
    f = f_oneway(*(rankdata(ages)[cluster::4] for cluster in range(4))).statistic
    (row,) = compare(CLUSTERS, [label(ages)], None).agreement.to_dict("records")
    assert (row["kind"], row["association"]) == ("measurements", pytest.approx(3 * (f - 1) / (3 * f + 116)))


@pytest.mark.parametrize(
    ("batches", "warned"), [(CLUSTERS % 2, True), (np.arange(120) % 12, True), (np.arange(120) // 40, False)]
)
def test_a_batch_warns_if_it_subdivides_the_clusters_or_they_subdivide_it(batches, warned):
    assert bool(compare(CLUSTERS, [label(batches, is_batch=True)], None).warnings) == warned
    assert compare(CLUSTERS, [label(batches)], None).warnings == []


@pytest.mark.parametrize(("effect", "warned"), [(0, False), (2, True)])
def test_depth_warns_if_the_clusters_follow_it(effect, warned):
    depths = np.random.default_rng(0).lognormal(effect * CLUSTERS).tolist()
    assert ("sequencing depth" in "".join(compare(CLUSTERS, [], depths).warnings)) == warned


def test_one_label_in_two_spellings_is_one_group_or_gets_a_warning():
    found = compare(np.arange(12) // 6, [label(["1", "1.0", "\N{FULLWIDTH DIGIT ONE}"] * 2 + ["AML", "aml"] * 3)], None)
    assert found.crosstab["group"].tolist() == ["1", "AML", "aml"]
    assert "'AML', 'aml' count as two groups" in found.warnings[0]


@pytest.mark.parametrize("cells", [["same"] * 120, [""] * 120, [f"id{number}" for number in range(120)]])
def test_a_column_that_groups_nothing_is_named_and_not_compared(cells):
    assert compare(CLUSTERS, [label(cells)], None).summary.startswith("These labels were not compared")


@pytest.mark.parametrize(
    "text",
    [
        "sample\tkind\n007\ta\nNA\ta\ns3\tb\nother\tc\n",
        '\ufeff"";"kind"\r\n"s3";"b"\r\n"NA";"a"\r\n"007";"a"\r\n',
        "kind,sample\na,007\na,NA\nb,s3\n",
        "007\ta\nNA\ta\ns3\tb\n",
    ],
)
def test_a_file_of_labels_is_matched_by_name_however_it_was_saved(text, tmp_path):
    (tmp_path / "labels.txt").write_text(text, encoding="utf-8")
    labels = gather_labels(ITEMS, {}, [str(tmp_path / "labels.txt")], [])
    assert [label.cells for label in labels] == [["a", "a", "", "b"]]


def test_columns_are_those_that_are_named_and_those_headed_as_batches():
    columns = dict.fromkeys(["type", "donor", "orig.ident", "unasked"], ITEMS)
    found = gather_labels(ITEMS, columns, ["type", "donor"], ["donor"])
    expected = [("type", False, True), ("donor", True, True), ("orig.ident", True, False)]
    assert [(label.name, label.is_batch, label.is_named) for label in found] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "neither a file nor a column. The columns are 'type'"),
        ("sample\tkind\nT2\ta\nT3\tb\n", "has a row for none of .* such as '007'.*Its rows are named 'T2'"),
        ("sample\tkind\ns2\ta\ns2\tb\n", "several rows for 's2'"),
    ],
)
def test_labels_that_do_not_fit_get_a_message(text, message, tmp_path):
    if text:
        (tmp_path / "labels.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        gather_labels(ITEMS, {"type": ITEMS}, [str(tmp_path / "labels.tsv")], [])


def p_of(clusters, cells):
    return compare(np.array(clusters), [Label("x", list(map(str, cells)), False)], None).agreement["p"][0]


def test_the_p_of_groups_is_exact_for_a_small_table_and_pearsons_for_a_large_one():
    assert p_of([0] * 4 + [1] * 4, "aaaabbbb") == pytest.approx(2 / 70, abs=0.006)  # two of all the arrangements
    chi_square = 200 * (60 * 60 - 40 * 40) ** 2 / 100**4
    assert p_of([0] * 100 + [1] * 100, "a" * 60 + "b" * 100 + "a" * 40) == pytest.approx(
        math.erfc((chi_square / 2) ** 0.5)
    )


@pytest.mark.parametrize("kind", ["groups", "measurements"])
def test_p_is_uniform_for_unrelated_labels(kind):
    rng, clusters = np.random.default_rng(0), np.arange(90) % 3
    labels = (rng.choice(list("ab"), 90) if kind == "groups" else rng.normal(size=90) for _ in range(60))
    assert np.quantile([p_of(clusters, cells) for cells in labels], [0.25, 0.75]) == pytest.approx(
        [0.25, 0.75], abs=0.17
    )
