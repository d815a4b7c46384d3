"""The tables that rest on the paper's protocol, gathered from made-up statuses."""

import statistics

import pytest

from clustrobust.algorithms.registry import MODULES
from clustrobust.store.status import Status
from clustrobust.study.config import load_study
from clustrobust.tables.comparison import range_verdict
from clustrobust.tables.gather import gather
from clustrobust.tables.planned import algorithm_row, changed_preparation
from clustrobust.tables.published import published_value

PREPARED = {
    "transform": "log2",
    "transform_reason": "linear",
    "warnings": [],
    "filtered": 0,
    "gaps": 0,
    "min_samples": 3,
}
VARIANTS = {"other": {"algorithm": "ward", "reading": "other", "label": "another way"}}


def assessed(value):
    return Status("ok", metadata={"robustness": [{"robustness": value, "runs": 10}], "runs": []})


class MadeUpStatuses:
    """Every R is the paper's for GDS516, which meets its claims; less 0.1 on a dataset named `low`."""

    def __init__(self, prepared, notes):
        self.metadata = {
            "prepare": PREPARED | prepared,
            "scan_threshold": {"pick": 0.89},
            "build_graph": {"vertices": 3980, "edges": 195322},
            "sweep": {"notes": notes},
        }

    def __call__(self, step, dataset, algorithm=None):
        if step in self.metadata:
            return Status("ok", metadata=self.metadata[step])
        value = published_value("GDS516", algorithm) - 0.1 * (dataset == "low")
        return assessed(value / 4 if step == "baseline" else value)

    def of_replicate(self, dataset, algorithm, number):
        if (algorithm, number) == ("click", 3):
            return Status("timeout", "Too slow.")
        return assessed(published_value("GDS516", algorithm) + [0, 0.02, -0.01][number - 1])

    def of_variant(self, dataset, key):
        return assessed(0.5)


@pytest.fixture
def tables(tmp_path):
    def of(*rows, columns="", prepared=None, notes=(), variants=None, **config):
        lines = [
            "\t".join(["source", "dataset", *columns.split()]),
            *("\t".join(["a.tsv", *row.split()]) for row in rows),
        ]
        (tmp_path / "sheet.tsv").write_text("\n".join(lines))
        study = load_study({"datasets": str(tmp_path / "sheet.tsv"), **config}, "config")
        datasets = [
            {"dataset": dataset.name, "organism": "", "threshold": dataset.threshold or 0.89}
            | {"changed": changed_preparation(dataset.preparation)}
            for dataset in study.datasets.values()
        ]
        options = {name: study.config[name] for name in ("seed", "baseline", "graph")} | {
            "replicates": study.replicate_count
        }
        algorithms = list(map(algorithm_row, study.algorithms.values()))
        return gather(
            MadeUpStatuses(prepared or {}, list(notes)), datasets, algorithms, variants=variants or {}, **options
        )

    return of


@pytest.mark.parametrize(
    ("row", "changes", "untestable", "named"),
    [
        ("GDS516", {"seed": 7, "settings": {"qt": {"distance": "correlation"}}}, [], ""),
        ("GDS516 500", {"columns": "top"}, [0, 1, 2, 3], "top 500 on GDS516"),
        ("GDS516 a*", {"columns": "samples"}, [0, 1, 2, 3], "samples a*"),
        ("GDS516", {"scale": "rows"}, [0, 1, 2, 3], "scale rows"),
        ("GDS516", {"prepared": {"transform": "logcpm"}}, [0, 1, 2, 3], "transform logcpm"),
        (
            "GDS516",
            {
                "prepared": {
                    "transform": "none",
                    "transform_reason": "requested",
                    "warnings": ["The values were not log-transformed, although"],
                }
            },
            [0, 1, 2, 3],
            "transform none",
        ),
        ("GDS516", {"notes": ["Scaled the default values"]}, [0, 1, 2, 3], "too few genes"),
        ("GDS516", {"settings": {"ward": {"values": [3, 4]}}}, [0, 1], "ward with other values of k"),
        ("GDS516", {"settings": {"qt": {"distance": "absolute"}}}, [3], "qt with distance absolute"),
        ("GDS516", {"settings": {"kmeans": {"vary": "seed", "values": [1, 2]}}}, [3], "kmeans with seed varied"),
        ("GDS516 0.7", {"columns": "threshold"}, [2], "threshold 0.7"),
        ("GDS516", {"graph": {"signed": True}}, [2], "graph.signed true"),
    ],
)
def test_a_departure_makes_just_the_claims_that_it_touches_untestable(tables, row, changes, untestable, named):
    found = tables(row, **changes)
    for number, claim in found["claims"][:4].iterrows():
        assert claim.verdict == ("not testable" if number in untestable else "holds")
        assert named in claim.detail if number in untestable else "depart" not in claim.detail
    assert found["comparison"].departure.any() == bool(named)


def test_replicates_give_ranges_and_a_failed_one_is_named(tables):
    found = tables("GDS516", replicates=3, seed=10)
    rows = found["robustness"].set_index("algorithm")
    assert (rows.high - rows.low).to_dict() == pytest.approx(
        dict.fromkeys(MODULES, 0) | dict.fromkeys(["kmeans", "wgcna", "paraclique"], 0.03) | {"click": 0.02}
    )
    assert "lacks 1 of the 3 seeds" in rows.notes["click"]
    assert found["replicates"].seed.tolist() == [10, 11, 12] * 4
    assert tables("GDS516")["robustness"].low.isna().all()


@pytest.mark.parametrize(
    ("published", "ends", "expected"),
    [
        (0.5, (0.505, 0.6, 0.1, 0.9), "within seeds"),
        (0.5, (0.506, 0.6, 0.1, 0.9), "within readings"),
        (0.5, (0.6, 0.6, 0.55, 0.9), "outside both"),
        (0.5, (0.6, 0.6, None, None), "outside seeds"),
        (0.5, (None, None, 0.55, 0.9), "outside readings"),
        (0.5, (None, None, None, None), None),
    ],
)
def test_the_verdict_names_the_range_that_holds_the_published_value(published, ends, expected):
    assert (
        range_verdict(published, dict(zip(("low", "high", "readings_low", "readings_high"), ends, strict=True)))
        == expected
    )


def test_the_range_over_method_variants_includes_the_default(tables):
    rows = tables("GDS516", replicates=3, variants=VARIANTS)["comparison"].set_index("quantity")
    assert rows.loc["ward", ["readings_low", "readings_high"]].tolist() == [0.5, 0.843]
    assert rows.readings_low["hierarchical"] == pytest.approx(statistics.fmean([0.862, 0.965, 0.931, 0.5]))


def test_a_replication_counts_only_the_datasets_under_the_protocol(tables):
    found = tables("a", "low", "cut 500", columns="top", variants=VARIANTS, baseline=True)
    default, variant = found["replication"].query("algorithm == 'ward'").to_dict("records")
    assert (default["datasets"], default["departure"]) == (2, "top 500 on cut")
    assert (default["mean"], default["cv"]) == pytest.approx((0.793, 0.05 / 0.793))
    assert (variant["label"], variant["mean"]) == ("another way", 0.5)
    printed = found["replication"].set_index("algorithm").loc["click"]
    assert (printed.published_mean, printed.published_cv) == pytest.approx((0.457, 0.342), abs=0.001)
    assert found["summary"].shuffled_share.tolist() == pytest.approx([0.25] * 12)
