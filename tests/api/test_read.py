import numpy as np
import pandas as pd
import pytest

import clustrobust
from clustrobust.algorithms.definition import define
from clustrobust.algorithms.running import run_plan
from clustrobust.data.prepare import prepare
from clustrobust.metrics.robustness import score_runs
from support import planted

MATRIX, _ = planted(0, groups=2, size=15, samples=10, noise=0.1)
FRAME = pd.DataFrame(MATRIX, index=["NA", "007", *(f"g{row}" for row in range(28))], columns=list("abcdefghij"))


def saved(frame, folder):
    frame.rename_axis("item").to_csv(folder / "my.csv")
    return folder / "my.csv"


def test_the_usable_rows_come_under_their_ids_with_a_record(tmp_path):
    frame = 2**FRAME
    frame.iloc[2] = 4.0
    data = clustrobust.read(str(saved(frame, tmp_path)), transform="none")
    pd.testing.assert_frame_equal(data, frame.drop("g0").rename_axis("item"))
    assert [data.attrs["preparation"][key] for key in ("items", "usable", "constant")] == [30, 29, 1]


def test_each_option_reaches_preparation(tmp_path):
    path = saved((1000 * 2**FRAME).T, tmp_path)
    data = clustrobust.read(path, transform="log2", scale="rows", top=np.int64(5), min_samples=4, transpose=True)
    top = FRAME[FRAME.var(axis=1).rank(ascending=False) <= 5]
    assert data.index.tolist() == top.index.tolist()
    assert np.allclose(data, top.sub(top.mean(axis=1), axis=0).div(top.std(axis=1), axis=0))
    assert data.attrs["preparation"]["min_samples"] == 4


def test_preparations_warnings_reach_the_caller(tmp_path):
    with pytest.warns(UserWarning, match="look linear") as caught:
        clustrobust.read(saved(1000 * 2**FRAME, tmp_path), transform="none")
    assert caught[0].filename == __file__


def test_a_sweep_of_the_frame_counts_what_was_filtered_out_as_a_job_does(tmp_path):
    frame = pd.concat([pd.DataFrame(1.0, [f"flat{row}" for row in range(20)], FRAME.columns), FRAME[:25]])
    frame.iloc[25, 3:] = np.nan
    path = saved(frame, tmp_path)
    data = clustrobust.read(path, min_samples=3)
    runs = run_plan(define("nnn", {"values": [9, 12]}, "").plan, prepare(path, min_samples=3)[0], seed=1).runs
    result = clustrobust.sweep(data, "nnn", [9, 12])
    assert np.array_equal(result.labels, np.column_stack([run.labels[20:] for run in runs]))
    assert result.chance == score_runs(runs, len(data)).chance == clustrobust.robustness(result.memberships).chance
    assert result.by_run["largest"].max() > len(data) / 2  # which NNN would discard without those items
    assert np.array_equal(clustrobust.estimators.NNN(12).fit_predict(data), result.labels["neighbours=12"])
    part = clustrobust.sweep(data[:20], "ward", [2, 3])
    assert part.chance == clustrobust.robustness(part.labels).chance


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "no-such-file.tsv"}, "no-such-file.tsv"),
        ({"path": FRAME.to_numpy()}, "not a ndarray"),
        ({"transform": "log"}, "Choose from"),
        ({"top": "5"}, "not of type 'integer'"),
    ],
)
def test_bad_arguments(arguments, message, tmp_path):
    with pytest.raises(clustrobust.InputError, match=message):
        clustrobust.read(**{"path": saved(FRAME, tmp_path)} | arguments)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("ids_in_index", [True, False])
def test_a_dataframe_is_read_as_its_file_is(tmp_path, ids_in_index):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(np.geomspace(1, 5000, 200)[:, None], (200, 6)))
    counts = counts.add_prefix("s").add_prefix("g", axis=0).rename(index={"g199": "__no_feature"}).rename_axis("id")
    counts.insert(0, "Length", 1000 + np.arange(200))
    counts.to_csv(tmp_path / "counts.csv")
    found = clustrobust.read(counts if ids_in_index else counts.reset_index(), top=50)
    pd.testing.assert_frame_equal(found, clustrobust.read(tmp_path / "counts.csv", top=50))
    assert found.shape == (50, 6)
