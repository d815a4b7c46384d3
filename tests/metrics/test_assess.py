import gzip
import json
import subprocess
import sys
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

from clustrobust.data.expression import Expression
from clustrobust.metrics.assess import assess, write_items
from clustrobust.runs import Run
from support import ROOT, cluster_sets, planted
from validation.metric import clusters_of, pairs_of, random_runs

SEEDS = range(60)


def assessed(runs, expression=None, ordered=True, nested=False):
    return assess(runs, expression, ordered=ordered, nested=nested, seed=0)


def runs_of(*labelings):
    return [Run.from_labels(f"k={number}", labels) for number, labels in enumerate(labelings)]


def expression_of(matrix, filtered_out=0):
    items = [f"g{row}" for row in range(filtered_out + len(matrix))]
    samples = [f"s{column}" for column in range(matrix.shape[1])]
    return Expression(items, items, samples, np.arange(filtered_out, len(items)), matrix, 3)


def jaccard(first, second):
    first, second = pairs_of(first), pairs_of(second)
    return len(first & second) / len(first | second) if first | second else None


def test_agreement_and_stable_range_match_brute_force():
    found = 0
    for runs in (random_runs(seed, 40) for seed in SEEDS):
        result = assessed(runs)
        expected = {(a, b): jaccard(runs[a], runs[b]) for a, b in combinations(range(len(runs)), 2)}
        tables = result.tables()
        assert [row["jaccard"] for row in tables["agreement"]] == list(expected.values())
        for run, row in enumerate(tables["runs"]):
            agreements = [value for pair, value in expected.items() if run in pair and value is not None]
            assert row["mean_agreement"] == (pytest.approx(np.mean(agreements)) if agreements else None)
        stable = [
            (first, last)
            for first, last in expected
            if all((expected[pair] or 0) >= 0.8 for pair in combinations(range(first, last + 1), 2))
        ]
        assert result.stable_range == max(stable, key=lambda ends: ends[1] - ends[0], default=None)
        assert assessed(runs, ordered=False).stable_range is None
        found += bool(stable)
    assert found > 5


def test_items_and_cores_match_brute_force():
    found = 0
    for runs in (random_runs(seed, 40) for seed in SEEDS):
        result = assessed(runs)
        pairs, clusters = [pairs_of(run) for run in runs], [clusters_of(run) for run in runs]
        groups = defaultdict(set)
        for item in range(runs[0].item_count):
            item_pairs = [pair for run in pairs for pair in run if item in pair]
            expected = len(item_pairs) / (len(set(item_pairs)) * len(runs)) if item_pairs else np.nan
            assert result.item_robustness[item] == pytest.approx(expected, nan_ok=True)
            memberships = tuple(
                tuple(tuple(each) for each in run if item in each and len(each) > 1) for run in clusters
            )
            if all(memberships):
                groups[memberships].add(item)
        assert cluster_sets(result.cores) == {frozenset(group) for group in groups.values() if len(group) > 1}
        order = [(-len(core), core[0]) for core in clusters_of(result.cores)]
        assert order == sorted(order)
        found += bool(order)
    assert found > 10


def test_tables_are_plain_json_whatever_the_runs():
    for seed in SEEDS:
        runs = random_runs(seed, 12)
        matrix = np.random.default_rng(seed).normal(size=(runs[0].item_count, 3))
        tables = assessed(runs, expression_of(matrix), nested=bool(seed % 2)).tables()
        assert json.loads(json.dumps(tables, allow_nan=False)) == tables


@pytest.mark.parametrize(
    ("labels", "caution"),
    [
        ([0, 0, 0, 0, 1, 1], "one cluster holds most items"),
        ([0, 0, 0, 1, 1, 1], ""),
        ([0, 0, -1, -1, -1, -1], "most items are unclustered"),
        ([0, 0, 1, 2, 3, 4], "most items are unclustered"),
        ([0, 0, 0, -1, -1, -1], ""),
        ([-1] * 6, "no clusters"),
        (range(6), "no clusters"),
    ],
)
def test_cautions(labels, caution):
    assert assessed(runs_of(labels, labels)).tables()["runs"][0]["cautions"] == caution


def test_items_filtered_out_get_no_caution():
    matrix, labels = planted(0, size=10)
    labels = np.concatenate([np.full(200, -1), labels])
    row = assessed(runs_of(labels, labels), expression_of(matrix, filtered_out=200)).tables()["runs"][0]
    assert (row["unclustered"], row["cautions"]) == (0, "")
    assert row["silhouette"] > 0.6


def test_bands_of_expression_level_draw_a_caution_and_patterns_do_not():
    matrix, patterns = planted(0)
    bands = np.arange(len(matrix)) % 5
    rows = assessed(runs_of(bands, patterns), expression_of(matrix + 10 * bands[:, None])).tables()["runs"]
    assert [row["cautions"] for row in rows] == ["clusters mainly follow expression level", ""]


def advice(*arguments, **options):
    return assessed(*arguments, **options).tables()["recommendations"][0]


def test_the_first_of_the_most_agreeing_runs_without_a_caution_is_recommended():
    giant, even, odd = [0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1], [0, 1] * 4
    row = advice(runs_of(giant, giant, giant, odd, even, even))
    assert (row["run"], row["fallback_run"]) == ("k=4", "k=4")
    assert row["cautions"] == "one cluster holds most items (3 of 6 runs)"


def test_nothing_is_recommended_when_every_run_has_a_caution():
    row = advice(runs_of([0] * 8, [0] * 8, [0] * 6 + [1] * 2))
    assert (row["run"], row["fallback_run"]) == (None, "k=2")
    assert "one cluster holds most items" in row["basis"]
    single = advice(runs_of([0, 0, 1, 1]))
    assert (single["run"], single["fallback_run"], single["cautions"]) == (None, "k=0", "one run only")


@pytest.mark.parametrize("declared", [True, False])
def test_nested_cuts_are_chosen_by_silhouette(declared):
    matrix, labels = planted(0)
    halves = np.arange(len(labels)) % 2
    runs = runs_of(*(labels + 5 * halves * (labels < split) for split in range(5)))
    row = advice(runs, expression_of(matrix), nested=declared)
    assert row["run"] == "k=0"
    assert row["basis"].startswith("highest silhouette")
    blind = advice(runs, nested=declared)
    assert blind["run"] == "k=2"
    assert "picks the middle" in blind["basis"]


def test_size_and_spread_bins():
    labels = np.repeat(range(6), [1, 2, 3, 4, 5, 17])
    tables = assessed(runs_of(labels, np.where(labels == 5, 0, -1))).tables()
    bins = [(row["size_from"], row["size_to"], row["clusters"]) for row in tables["cluster_sizes"]]
    assert bins == [(1, 1, 1), (2, 2, 1), (3, 4, 2), (5, 8, 1), (17, 32, 1), (17, 32, 1)]
    assert [row["items"] for row in tables["item_spread"]] == [0, 0, 0, 0, 0, 14, 0, 0, 0, 17]


def test_a_cores_profile_survives_missing_values_scale_and_mirror_images():
    pattern = np.array([-1.0, -1, 1, 1, np.nan])
    rows = assessed(runs_of([0] * 3), expression_of(np.array([-pattern, 3 * pattern + 7, pattern]))).tables()
    assert [row["mean"] for row in rows["core_profiles"]] == pytest.approx([-1, -1, 1, 1, None])
    assert [row["sd"] for row in rows["core_profiles"]] == pytest.approx([0, 0, 0, 0, None])


def test_items_file(tmp_path):
    write_items(tmp_path / "items.tsv.gz", ["-a", "b", "c", "d"], assessed(runs_of([0, 0, 0, -1], [0, 0, 1, -1])))
    text = gzip.decompress((tmp_path / "items.tsv.gz").read_bytes()).decode()
    assert text == "item\trobustness\tcore\n-a\t0.75\t1\nb\t0.75\t1\nc\t0.5\t\nd\t\t\n"


def test_a_job_imports_nothing_slow():
    code = "import sys, clustrobust.metrics.assess, clustrobust.io.labels.read; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "scripts", text=True).split()
    assert not {"scipy", "sklearn", "pandas", "numba"} & set(loaded)
