import numpy as np
import pytest
from scipy.stats import CensoredData, ecdf, logrank

from clustrobust.errors import InputError
from clustrobust.io.survival import FollowUp, follow_up
from clustrobust.selection.survival import compare_survival
from validation.harness import rscript_with, run_r


def trial(seed, groups):
    """With tied times, and censoring."""
    rng = np.random.default_rng(seed)
    clusters = rng.integers(groups, size=60)
    return clusters, np.ceil(rng.exponential(4 + 3 * clusters)), rng.random(60) < 0.7


def compared(clusters, times, events):
    return compare_survival(np.array(clusters), FollowUp(["t", "e"], list(times), list(events)))


@pytest.mark.parametrize(("seed", "groups"), [(0, 2), (1, 3), (2, 5), (3, 8)])
def test_the_curves_and_the_test_are_those_of_rs_survival(seed, groups):
    if rscript_with("survival") is None:
        pytest.skip("R's survival is not installed")
    expected = run_r("survival", "survival", {"samples": np.column_stack(trial(seed, groups))})
    for name, table in zip(("curves", "test"), compared(*trial(seed, groups)), strict=True):
        assert table.drop(columns="cluster").to_numpy(float) == pytest.approx(expected[name], nan_ok=True), name


@pytest.mark.parametrize("seed", range(5))
def test_for_two_clusters_they_are_scipys(seed):
    clusters, times, events = trial(seed, 2)
    curves, test = compared(clusters, times, events)
    groups = [CensoredData.right_censored(times[clusters == group], ~events[clusters == group]) for group in (0, 1)]
    assert test["p"][0] == pytest.approx(logrank(*groups).pvalue)
    assert curves.query("cluster == 1")["survival"].tolist() == pytest.approx(ecdf(groups[0]).sf.probabilities)


def test_samples_without_a_cluster_or_a_time_are_left_out_and_no_events_give_no_p():
    survival = compared([0, 0, 1, 1, -1], [1, np.nan, 2, 3, 4], [False] * 4 + [True])
    assert survival.test["samples"].tolist() == [1, 2]
    assert "cannot be compared" in survival.lines()[0][1]
    assert compared([-1, -1], [1, 2], [True, True]).lines() == []


def read(times, events, heading="event"):
    return follow_up(["time", heading], ["a", "b", "c"], {"time": times, heading: events}, [])


@pytest.mark.parametrize(
    "events",
    [
        ["1", "0", ""],
        ["1.0", "0.0", "NA"],
        ["TRUE", "FALSE", ""],
        ["Dead", "Alive", "[Not Available]"],
        ["1:DECEASED", "0:LIVING", ""],
    ],
)
def test_events_are_read_as_people_write_them(events):
    found = read(["1.5", "2", "3"], events)
    assert (found.times, found.events[:2]) == (pytest.approx([1.5, 2, np.nan], nan_ok=True), [True, False])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["1", "2", "3"], ["1", "2", "1"]), "'event' is '2' for sample 'b'. Write 1 for the event"),
        ((["1", "-2", "3"], ["1", "0", "1"]), "'-2' for sample 'b', which is not a time"),
        ((["dead", "alive", "dead"], ["1", "0", "1"]), "Give the column of times first"),
        ((["1", "2", "3"], ["1", "0", "1"], "censored"), "1 may mean either"),
        ((["365", "1,234", "90"], ["1", "0", "1"]), "1,234 may be a fraction or a number of thousands"),
        ((["", "", "3"], ["1", "0", ""]), "no sample has a value in both"),
    ],
)
def test_what_could_be_misread_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        read(*arguments)
