import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import clustrobust
from clustrobust.errors import TooLargeError
from support import ROOT, planted
from traps import three_conditions

QUICK = ["ward", "kmeans", "qt"]


def frame(matrix):
    return pd.DataFrame(matrix).rename(index="g{}".format, columns="s{}".format)


@pytest.fixture(scope="module")
def case():
    matrix, truth = planted(0, groups=5, size=30, samples=30, noise=0.7, loose=150, missing=0.01)
    matrix[-1] = 1
    return frame(matrix), truth, clustrobust.choose(frame(matrix), algorithms=QUICK)


def test_planted_modules_are_found_and_noise_is_left_out_or_has_low_confidence(case):
    _, truth, choice = case
    confidence = choice.members["confidence"].fillna(0)
    assert choice.verdict == "clusters"
    assert adjusted_rand_score(truth[truth >= 0], choice.labels[truth >= 0]) > 0.95
    assert (confidence[truth >= 0] >= 0.75).mean() > 0.9
    assert (confidence[truth < 0] < 0.5).mean() > 0.9


def test_every_gene_has_a_module_or_a_reason(case):
    data, _, choice = case
    members = choice.take(min_size=31).members
    assert members["item"].tolist() == data.index.tolist()
    assert (members["cluster"].isna() == (members["reason"] != "")).all()
    assert "constant" in members["reason"].iloc[-1]
    assert "its module is outside the limits on size" in set(members["reason"])


def test_the_result_does_not_depend_on_threads_or_on_a_genes_scale(case):
    data, _, choice = case
    again = clustrobust.choose(data.mul(2.0 ** (np.arange(300) % 5), axis=0), algorithms=QUICK, threads=2)
    for table in ("members", "clusters", "candidates"):
        pd.testing.assert_frame_equal(getattr(again, table), getattr(choice, table), check_exact=True)


def test_a_plugin_gets_the_score_of_the_same_built_in():
    settings = {"custom": {"estimator": AgglomerativeClustering, "vary": "n_clusters", "values": [5, 10]}}
    choice = clustrobust.choose(planted(1)[0], algorithms=["custom", "ward"], settings=settings)
    scores = choice.candidates.set_index("candidate")["score"]
    assert scores["custom:n_clusters=10"] == pytest.approx(scores["ward:k=10"])
    assert (choice.algorithm, choice.run) == ("custom", "n_clusters=5")


@pytest.mark.parametrize("samples", [3, 4, 5, 6, 8, 12, 40])
def test_noise_has_no_structure(samples):
    choice = clustrobust.choose(np.random.default_rng(samples).normal(size=(300, samples)), algorithms=QUICK)
    assert (choice.verdict, choice.algorithm, set(choice.labels)) == ("no structure", None, {-1})
    assert choice.clusters.empty
    assert ("would need over" if choice.candidates["score"].max() > 0 else "scores above 0") in str(choice)
    assert choice.enrichment({"some": range(50)}).empty
    assert len(choice.take("ward:k=5").clusters) == 5


def test_five_samples_still_get_an_answer_that_says_how():
    choice = clustrobust.choose(planted(0, groups=4, size=60, samples=5, noise=0.1)[0], algorithms=QUICK)
    assert (choice.verdict, choice.folds.empty) == ("clusters", True)
    assert "none could be held out" in repr(choice)


def test_replicates_of_noise_look_like_structure_unless_they_share_a_fold():
    rng = np.random.default_rng(0)
    data = frame(np.repeat(rng.normal(size=(600, 9)), 4, axis=1) + 0.8 * rng.normal(size=(600, 36)))
    table = pd.DataFrame({"condition": np.arange(36) // 4}, data.columns)
    assert clustrobust.choose(data, algorithms=["ward"]).verdict == "clusters"
    grouped = clustrobust.choose(data, algorithms=["ward"], sample_table=table)
    assert grouped.verdict == "no structure"
    assert grouped.folds.groupby(table["condition"]).nunique().max() == 1


@pytest.mark.parametrize("algorithms", [["ward", "kmeans"], ["wgcna"]])
def test_three_conditions_give_a_confident_module_for_each_response(algorithms):
    data, samples = three_conditions()
    choice = clustrobust.choose(data, sample_table=samples, algorithms=algorithms)
    assert adjusted_rand_score(np.arange(200) // 50, choice.labels[:200]) == 1
    assert (choice.members["confidence"][:200] >= 0.75).all()
    assert set(choice.members["sign"].dropna()) == {1}
    assert choice.clusters["grade"].tolist() == ["stable"] * 4


@pytest.fixture(scope="module")
def cho():
    data = clustrobust.read(ROOT / "resources/demo/cho.tsv.gz", transform="none", top=600)
    return data, clustrobust.choose(data, algorithms=["kmeans"])


def test_real_modules_come_back_with_another_seed_as_a_single_run_does_not(cho):
    data, first = cho
    second = clustrobust.choose(data, algorithms=["kmeans"], seed=2)
    both = (first.labels > 0) & (second.labels > 0)
    assert both.mean() > 0.35
    assert adjusted_rand_score(first.labels[both], second.labels[both]) > 0.85
    single = [choice.take("kmeans:k=30") for choice in (first, second)]
    assert adjusted_rand_score(single[0].labels, single[1].labels) < 0.6
    assert (first.method, single[0].method) == ("consensus", "single run")
    assert len(first.coarser.clusters) < len(first.clusters) < len(first.finer.clusters)
    assert first.components is None


def test_the_order_of_the_rows_changes_no_module(cho):
    data, choice = cho
    shuffled = clustrobust.choose(data.sample(frac=1, random_state=0), algorithms=["kmeans"])
    assert shuffled.labels[data.index].equals(choice.labels)
    pd.testing.assert_frame_equal(shuffled.clusters, choice.clusters)


def test_a_single_run_is_that_of_the_algorithm_on_the_standardised_genes(cho):
    data, choice = cho
    swept = clustrobust.sweep(data.sub(data.mean(axis=1), axis=0).div(data.std(axis=1), axis=0), "kmeans", [10, 20])
    assert adjusted_rand_score(swept.labels["k=10"], choice.take("kmeans:k=10").labels) == 1


def test_a_limit_that_the_consensus_meets_changes_nothing_and_a_tighter_one_takes_another_candidate(cho):
    choice, count = cho[1], len(cho[1].clusters)
    assert choice.take(max_modules=count).clusters.equals(choice.clusters)
    fewer = choice.take(max_modules=5)
    assert (fewer.method, fewer.run, len(fewer.clusters) <= 5) == ("consensus", "k=5", True)


def test_a_single_run_stands_in_where_the_consensus_breaks_a_limit(cho):
    limited = cho[1].take(min_modules=40)
    assert (limited.method, len(limited.clusters) >= 40) == ("single run", True)
    assert "the consensus is outside your limits" in " ".join(repr(limited).split())


def test_a_compendium_has_overlapping_components_at_any_number_of_threads():
    rng = np.random.default_rng(0)
    regulons = [np.arange(start, start + 30) for start in range(0, 150, 25)]  # each shares five genes with the next
    matrix = rng.normal(0, 0.3, (600, 60))
    for genes in regulons:
        matrix[genes] += rng.normal(size=60)
    options = {"algorithms": ["ward"], "settings": {"ward": {"values": [5, 10]}}}
    components, again = (clustrobust.choose(matrix, threads=count, **options).components for count in (1, 2))
    found = components.members.groupby("cluster")["item"].apply(tuple)
    assert set(found) == set(map(tuple, regulons))
    assert set(components.clusters["grade"]) == {"stable"}
    assert components.members.equals(again.members)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"items": "rows"}, "genes"), ({"algorithms": ["wrad"]}, "ward"), ({"max_module": 3}, "max_modules")],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(clustrobust.InputError, match=message):
        clustrobust.choose(planted(0)[0], **arguments)


class Broken:
    def __init__(self, k):
        self.k = k

    def fit(self, matrix):
        raise ValueError("no licence")


def test_a_plugins_error_leaves_the_choice_to_the_others_as_in_the_workflow(case):
    settings = {"broken": {"estimator": Broken, "vary": "k", "values": [2]}}
    with pytest.warns(UserWarning, match="broken has no result: ValueError: no licence"):
        assert clustrobust.choose(case[0], algorithms=["broken", "ward"], settings=settings).algorithm == "ward"


@pytest.mark.parametrize("items", ["genes", "samples", "cells"])
def test_the_workflows_limit_on_items_applies(case, items):
    with pytest.raises(TooLargeError, match=r"usable (genes|cells), over the limit of 200,000"):
        clustrobust.choose(np.random.default_rng(0).normal(size=(200_001, 10)), items)
    with pytest.raises(TooLargeError, match="over the limit of 100"):
        clustrobust.choose(case[0].fillna(0), items, limits={"items": 100})


def test_the_order_in_which_settings_are_listed_changes_nothing(case):
    first, second = (
        clustrobust.choose(case[0], algorithms=["ward"], settings={"ward": {"values": values}}, take="ward:k=8")
        for values in ([3, 5, 8, 12, 40], [40, 8, 3, 12, 5])
    )
    assert first.clusters["setting_stability"].min() < 1
    assert first.clusters.equals(second.clusters) and first.candidates.equals(second.candidates)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"take": "wrad"}, "Did you mean 'ward'"),
        ({"take": "ward:k=7777"}, "ward:k=10, ward:k=20"),
        ({"min_modules": 9, "max_modules": 3}, r"--min-modules \(9\) is above --max-modules \(3\)"),
        ({"min_size": 30, "max_size": 20}, "--min-size"),
    ],
)
def test_an_impossible_constraint_is_refused_before_the_data_are_touched(arguments, message):
    with pytest.raises(clustrobust.InputError, match=message):
        clustrobust.choose(object(), **arguments)
