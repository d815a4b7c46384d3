import numpy as np
import pytest
from scipy import stats

from clustrobust.selection.genes.traits import associate


def test_numbers_are_correlated_and_words_compared_without_the_blanks():
    eigengenes = np.random.default_rng(0).normal(size=(3, 10))
    eigengenes[0, 6:9] += 8
    traits = {
        "dose": ["NA", *map(str, range(9))],
        "drug": [*["none"] * 3, *["a"] * 3, *["b"] * 3, ""],
        "site": ["lab"] * 10,
        "name": list("abcdefghij"),
    }
    table, (note,) = associate(eigengenes, traits)
    by_dose = [stats.linregress(range(9), eigengene[1:]) for eigengene in eigengenes]
    by_drug = [stats.f_oneway(*eigengene[:9].reshape(3, 3)) for eigengene in eigengenes]
    expected = [test.pvalue for pair in zip(by_dose, by_drug, strict=True) for test in pair]
    assert table["p"].tolist() == pytest.approx(expected)
    assert table["q"][1] == pytest.approx(9 * expected[1])  # each dose was also tested for a curve
    assert table["effect"][::2].tolist() == pytest.approx([test.rvalue for test in by_dose])
    assert table.loc[1, ["cluster", "trait", "test", "samples", "highest"]].tolist() == [1, "drug", "anova", 9, "b"]
    assert "'site'" in note
    assert "'name'" in note


@pytest.mark.parametrize(
    "cells",
    [
        "0.5|12|950|1200|NA",
        "0.5|12|950|1200|[Not Available]",
        "0,5|12|950|1200|",
        "0.5|12|950|1,200|-",
        "0,5|12|950|1.200|n/a",
        ".5|12|950|1 200|",
    ],
)
def test_a_number_is_read_as_people_write_it(cells):
    eigengenes = np.random.default_rng(0).normal(size=(1, 5))
    table, notes = associate(eigengenes, {"dose": cells.split("|")})
    assert table["effect"].tolist() == pytest.approx([np.corrcoef(eigengenes[0, :4], [0.5, 12, 950, 1200])[0, 1]])
    assert not notes


def test_numbers_that_cannot_be_read_as_such_are_named():
    traits = {"cells": ["950", "1,200", "30", "2,500"], "age": ["40", "40", "51", "adult"]}
    table, (unclear, mixed) = associate(np.random.default_rng(0).normal(size=(1, 4)), traits)
    assert table[["trait", "test"]].to_numpy().tolist() == [["age", "anova"]]
    assert "decimals or thousands: 'cells'" in unclear
    assert "as groups: 'age'" in mixed


def test_groups_that_differ_only_in_case_are_named():
    _, (note,) = associate(np.random.default_rng(0).normal(size=(1, 4)), {"drug": ["mock", "Mock", "heat", "heat"]})
    assert "different groups: 'Mock'" in note


@pytest.mark.parametrize("spelling", ["{}", "{} min"])
def test_a_cycle_or_a_peak_is_related_to_time_and_a_trend_is_still_a_correlation(spelling):
    minutes = np.arange(0, 170, 10)
    shapes = [np.cos(2 * np.pi * minutes / 80), np.exp(-(((minutes - 80) / 30) ** 2)), minutes / 80]
    eigengenes = np.array(shapes) + np.random.default_rng(0).normal(0, 0.15, (3, 17))
    table, _ = associate(eigengenes, {"time": list(map(spelling.format, minutes))})
    assert stats.pearsonr(eigengenes[0], minutes).pvalue > 0.5
    assert table["test"].tolist() == ["curve", "curve", "correlation"]
    assert (table["q"] < 0.001).all()


def test_a_response_at_one_repeated_dose_is_found():
    doses = np.repeat([0, 1, 2], 4)
    eigengenes = (doses == 1) + np.random.default_rng(0).normal(0, 0.1, (1, 12))
    table, _ = associate(eigengenes, {"dose": list(map(str, doses))})
    assert table["p"].tolist() == pytest.approx([stats.f_oneway(*eigengenes.reshape(3, 4)).pvalue])


def test_curves_are_not_found_in_noise_more_often_than_their_p_values_say():
    table, _ = associate(np.random.default_rng(0).normal(size=(2000, 24)), {"time": list(map(str, range(24)))})
    assert 0.01 < (table["test"] == "curve").mean() <= 0.05
    assert (table["q"] > 0.05).all()
