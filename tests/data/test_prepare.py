import json

import numpy as np
import pandas as pd
import pytest

from clustrobust._utils.schema import load_schema
from clustrobust.data.normalize import TRANSFORMS
from clustrobust.data.prepare import prepare
from clustrobust.data.synthetic import shuffle_within_rows
from clustrobust.errors import InputError
from geo_server import series_file, soft_file
from support import ROOT, shared_file

NAN = np.nan
LOGS = np.random.default_rng(0).normal(0, 2, (30, 6))
LINEAR = 2 ** (LOGS + 8)


def prepared(tmp_path, content, **options):
    path = tmp_path / "file"
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        pd.DataFrame(content).add_prefix("s").add_prefix("g", axis=0).to_csv(path)
    return prepare(path, **options)


@pytest.mark.parametrize(
    ("content", "transform", "warning"),
    [
        (LOGS, "none", ""),
        (LINEAR, "log2", ""),
        (np.round(LINEAR / LINEAR.sum(axis=0) * 1e5), "log2", ""),
        (LINEAR / LINEAR.max() * 60, "log2", ""),
        (np.floor(LINEAR / 100), "logcpm", ""),
        (LOGS + 8, "none", "no value is negative"),
        (series_file("GSE1", np.floor(LINEAR / 20)), "log2", ""),
        (soft_file("GDS1", LINEAR, value_type="count"), "log2", ""),
        (soft_file("GDS1", LOGS + 8, value_type="count"), "log2", "look small"),
        (soft_file("GDS1", LOGS + 8, value_type="transformed count"), "none", ""),
        (soft_file("GDS1", LINEAR, value_type="transformed count"), "none", "look linear"),
    ],
    ids=range(11),
)
def test_auto(tmp_path, content, transform, warning):
    _, record = prepared(tmp_path, content)
    assert record["transform"] == transform
    assert [warning in found for found in record["warnings"]] == ([True] if warning else [])


def test_log2_and_what_is_filtered_out(tmp_path):
    matrix = [[1, 2, 4, 8], [0, -1, 2, 4], [2, 2, 2, NAN], [0, 2, 4, 16], [NAN] * 4, [8, 4, 2, np.inf]]
    expression, record = prepared(tmp_path, matrix, transform="log2")
    assert (len(expression.items), expression.rows.tolist()) == (6, [0, 3, 5])
    np.testing.assert_array_equal(expression.matrix, [[0, 1, 2, 3], [NAN, 1, 2, 4], [3, 2, 1, NAN]])
    counts = {
        "usable": 3,
        "too_sparse": 2,
        "constant": 1,
        "filtered": 0,
        "non_positive": 3,
        "gaps": 2,
        "min_samples": 3,
    }
    assert counts.items() <= json.loads(json.dumps(record)).items()
    assert prepared(tmp_path, matrix, transform="log2", min_samples=2)[0].rows.tolist() == [0, 1, 3, 5]


def test_logcpm(tmp_path):
    counts = np.array([[0, 1, 2, 6], [1, 1, 1, 30], [14, 6, 2, 30], [0, 0, 0, 0]])
    counts = np.vstack([counts, 2_000_000 - counts.sum(axis=0)])
    expression, record = prepared(tmp_path, counts)
    assert (expression.rows.tolist(), record["filtered"], record["constant"]) == ([0, 2, 4], 2, 0)
    np.testing.assert_allclose(expression.matrix[:2], [[0, np.log2(1.5), 1, 2], [3, 2, 1, 4]])


def test_top_is_measured_before_scaling(tmp_path):
    incomplete = np.where(np.eye(30, 6) == 1, NAN, LOGS)
    expression, record = prepared(tmp_path, incomplete, top=7, scale="rows")
    kept = pd.DataFrame(incomplete).loc[lambda frame: frame.var(axis=1).nlargest(7).index].sort_index().T
    assert (expression.rows.tolist(), record["filtered"]) == (list(kept.columns), 23)
    np.testing.assert_allclose(expression.matrix, ((kept - kept.mean()) / kept.std()).T)


def test_transposed(tmp_path):
    assert "looks transposed" in prepared(tmp_path, LOGS.T)[1]["warnings"][0]
    expression, record = prepared(tmp_path, LOGS.T, transpose=True)
    assert (expression.items[:2], expression.samples[:2], record["warnings"]) == (["s0", "s1"], ["g0", "g1"], [])
    np.testing.assert_array_equal(expression.matrix, LOGS)
    assert expression.matrix.flags.c_contiguous


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (LOGS[:, :2], {}, "only 2 samples"),
        (LOGS[:2], {}, "only 2 of 2 genes"),
        (np.ones((5, 4)), {}, "5 are constant"),
        (LOGS, {"min_samples": 7}, "only 6 samples"),
        (LOGS, {"transform": "logcpm"}, "row 'g0', column 's1'.*negative"),
        (LOGS, {"transform": "log"}, "Choose from"),
        (LOGS, {"top": 0}, "top is 0"),
        (soft_file("GDS1", LOGS * NAN), {}, "every value is missing"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, options, cause):
    with pytest.raises(InputError, match=cause):
        prepared(tmp_path, content, **options)


@pytest.mark.parametrize(("name", "samples", "missing"), [("cho", 17, 22), ("spellman", 23, 0), ("golub", 38, 0)])
def test_demo_data_are_ready_to_cluster(name, samples, missing):
    expression, record = prepare(ROOT / "resources" / "demo" / f"{name}.tsv.gz")
    assert (expression.matrix.shape, record["transform"], record["gaps"]) == ((2000, samples), "none", missing)


def test_the_series_behind_gds2267_is_logged():
    _, record = prepare(shared_file("GSE3431_series_matrix.txt.gz"), min_samples=3)
    assert (record["transform"], record["usable"], record["non_positive"]) == ("log2", 9335, 381)


def test_shuffle_keeps_each_rows_values_and_loses_correlation():
    expression, _ = prepare(ROOT / "resources" / "demo" / "cho.tsv.gz")
    shuffled = shuffle_within_rows(expression, 1).matrix
    np.testing.assert_array_equal(np.sort(shuffled), np.sort(expression.matrix))
    np.testing.assert_array_equal(shuffled, shuffle_within_rows(expression, 1).matrix)
    assert not np.array_equal(shuffled, shuffle_within_rows(expression, 2).matrix, equal_nan=True)
    before, after = (np.nanmean(np.corrcoef(matrix[:300]) ** 2) for matrix in (expression.matrix, shuffled))
    assert after == pytest.approx(1 / 16, abs=0.01)
    assert before > 0.1


def test_the_sheet_offers_just_the_transforms_that_exist():
    assert load_schema("sheet")["properties"]["transform"]["enum"] == list(TRANSFORMS)
