import statistics

import pytest

from clustrobust.tables.claims import judge_claims
from clustrobust.tables.comparison import compare
from clustrobust.tables.protocol import Protocol
from clustrobust.tables.published import PAPER_ALGORITHMS, published_rows, published_value

DATASET = {"dataset": "GDS2267", "transform": "log2", "filtered": 0, "gaps": 381, "min_samples": 3}
GRAPH = {"dataset": "GDS2267", "threshold": 0.83, "spectral_threshold": 0.83, "vertices": 4676, "edges": 302105}


def published_scores(datasets):
    return {algorithm: {name: published_value(name, algorithm) for name in datasets} for algorithm in PAPER_ALGORITHMS}


def verdicts(scores, graphs=(), cliques=(), sweeps=(), scanned=(0.8, 0.95)):
    names = {name for by_dataset in scores.values() for name in by_dataset} - {row["dataset"] for row in graphs}
    graphs = [{"spectral_threshold": None} | row for row in [*graphs, *({"dataset": name} for name in names)]]
    tables = {"graphs": graphs, "cliques": cliques, "robustness": sweeps, "algorithms": []}
    tables["datasets"] = [{"dataset": row["dataset"], "changed": []} for row in graphs]
    unchanged = {"signed": False, "window": 5, "min_part": 10, "centre": "median"}
    protocol = Protocol(tables | {"graphs": [row | {"threshold": None} for row in graphs]}, unchanged)
    return [row["verdict"] for row in judge_claims(scores, tables, scanned, protocol)]


@pytest.mark.parametrize(("algorithm", "mean", "cv"), [("hierarchical", 0.911, 0.030), ("click", 0.457, 0.342)])
def test_the_digitised_values_give_the_printed_means_and_cvs(algorithm, mean, cv):
    values = [published_value(name, algorithm) for name in published_rows()]
    assert statistics.fmean(values) == pytest.approx(mean, abs=0.0011)
    assert statistics.pstdev(values) / statistics.fmean(values) == pytest.approx(cv, abs=0.001)


def test_a_graph_is_flagged_only_past_a_thousandth():
    def edges(**changes):
        return next(row for row in compare(DATASET, GRAPH | changes, {}) if row["quantity"] == "edges")

    assert edges() == {"dataset": "GDS2267", "quantity": "edges", "published": 302104, "ours": 302105, "difference": 1}
    assert "transform" in edges(edges=302500)["flag"]
    assert "threshold is 0.84" in edges(edges=249605, threshold=0.84)["flag"]


def test_the_papers_values_meet_its_claims_and_others_do_not():
    scores = published_scores(published_rows())
    assert verdicts(scores)[:6] == ["holds"] * 6
    scores["ward"]["GDS777"] = 0.7
    scores["hierarchical"], scores["click"] = scores["click"], scores["hierarchical"]
    assert verdicts(scores)[:6] == ["fails", "fails", "holds", "fails", "fails", "fails"]


def test_a_perfect_reproduction_of_any_one_dataset_fails_no_claim():
    for name in published_rows():
        assert "fails" not in verdicts(published_scores([name]))
    assert verdicts(published_scores(["GDS2267"]))[:6] == ["holds", "holds", *["not testable"] * 4]


def test_datasets_that_the_paper_lacks_test_nothing():
    assert set(verdicts({algorithm: {"new": 0.1} for algorithm in PAPER_ALGORITHMS})) == {"not testable"}


def test_thresholds_are_tested_only_by_a_scan_that_could_leave_the_range():
    assert verdicts({}, [GRAPH])[6] == "not testable"
    assert verdicts({}, [GRAPH], scanned=(0.7, 0.99))[6] == "holds"
    assert verdicts({}, [GRAPH | {"spectral_threshold": 0.75}], scanned=(0.7, 0.99))[6] == "fails"


@pytest.mark.parametrize(
    ("threshold", "count", "verdict"), [(0.94, 9, "holds"), (0.94, 8, "fails"), (0.9, 9, "not testable")]
)
def test_the_nine_cliques(threshold, count, verdict):
    name = {"dataset": "GDS772"}
    assert verdicts({}, [name | {"threshold": threshold}], [name | {"size": 20, "count": count}])[7] == verdict
