import numpy as np
import pandas as pd
import pytest

import clustrobust
from clustrobust.errors import InputError
from clustrobust.metrics import large_unions, pairs, unions
from clustrobust.metrics.robustness import score_runs
from clustrobust.runs import Run
from validation.metric import agrees_with_brute_force, random_runs

FIGURE_1 = [[1, 1, 1], [1, 1, 1], [2, 2, 1], [2, 3, 1], [3, 2, 2], [3, 3, 2]]


def counts(labels, **options):
    score = clustrobust.robustness(labels, **options)
    return score.runs, score.pairs_total, score.pairs_distinct


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame, lambda rows: np.array(rows, np.float32)])
def test_the_papers_figure_1(form):
    assert counts(form(FIGURE_1)) == (3, 13, 9)
    assert clustrobust.robustness(form(FIGURE_1)).robustness == 13 / 27


def test_matches_brute_force():
    assert [seed for seed in range(150) if not agrees_with_brute_force(random_runs(seed))] == []


def test_matches_brute_force_across_blocks_and_batches(monkeypatch):
    monkeypatch.setattr(unions, "BLOCK_WORDS", 1)
    monkeypatch.setattr(unions, "BATCH_ROWS", 16)
    assert [seed for seed in range(15) if not agrees_with_brute_force(random_runs(seed, 220))] == []


@pytest.mark.parametrize("items_per_visit", [0, 4, 10**6])
def test_the_compiled_ways_match_brute_force_and_numpy(monkeypatch, items_per_visit):
    rng = np.random.default_rng(0)
    several_blocks = [Run.from_labels("", rng.geometric(share, 5000) - 2) for share in (0.5, 0.1, 0.002)]
    expected = pairs.partners_in_any(several_blocks)
    monkeypatch.setattr(pairs, "WORTH_COMPILING", 0)
    monkeypatch.setattr(large_unions, "ITEMS_PER_VISIT", items_per_visit)
    assert [seed for seed in range(60) if not agrees_with_brute_force(random_runs(seed))] == []
    assert np.array_equal(pairs.partners_in_any(several_blocks), expected)


def test_whole_numbers_are_read_as_their_text_is():
    labels = np.random.default_rng(0).integers(-3, 12, size=(200, 4))
    assert clustrobust.robustness(labels, unclustered=0) == clustrobust.robustness(labels.astype(str), unclustered=0)


def test_counts_pass_32_bits():
    whole, halves = np.zeros(100_000, int), np.arange(100_000) % 2
    score = score_runs([Run.from_labels("a", whole), Run.from_labels("b", halves)])
    assert (score.pairs_total, score.pairs_distinct) == (4_999_950_000 + 2_499_950_000, 4_999_950_000)


@pytest.mark.parametrize("blank", ["", " ", None, np.nan, pd.NA, "NA", "nan", -1, -1.0, "-1", "-1.000e+00"])
def test_unclustered_items_give_no_pairs_and_an_empty_run_counts(blank):
    assert counts([[0, blank], [0, blank], [blank, blank], [blank, blank]]) == (2, 1, 1)


def test_masked_and_nullable_labels_are_unclustered():
    assert counts(np.ma.masked_equal([[1], [1], [9], [9]], 9)) == (1, 1, 1)
    assert counts(pd.DataFrame({"a": pd.array([1, 1, None, None], "Int64"), "b": list("xxxy")})) == (2, 4, 3)


@pytest.mark.parametrize(("label", "option"), [("grey", "grey"), (0, 0), (0.0, "0"), ("0", [0, "grey"])])
def test_a_named_label_is_unclustered(label, option):
    labels = [[1], [1], [label], [label]]
    assert (counts(labels), counts(labels, unclustered=option)) == ((1, 2, 2), (1, 1, 1))


def test_a_pair_in_two_clusters_counts_once():
    assert counts([["3|7"], ["7|3"], [3.0], ["7|7"]]) == (1, 5, 5)


def test_labels_that_only_look_alike_stay_apart():
    assert counts([["1.1"], ["1.10"], ["a"], ["A"], ["07"], ["7"]]) == (1, 0, 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [int, "module{}".format])
def test_every_column_is_a_run_whatever_its_name(form):
    assert counts(pd.DataFrame(FIGURE_1, columns=["genes", "proteins", "methyl"]).map(form)) == (3, 13, 9)


@pytest.mark.filterwarnings("error")
def test_many_words_are_labels_if_items_share_them():
    frame = pd.DataFrame(
        {"genes": [f"module{row // 3}" for row in range(90)], "b": [f"c{row % 60}" for row in range(90)]}
    )
    assert counts(frame) == (2, 120, 120)


@pytest.mark.parametrize(
    ("name", "ids"), [("item", "ABCDEF"), ("Unnamed: 0", range(6)), ("entrez_id", range(7, 13)), ("symbol", "AACDEF")]
)
def test_a_column_with_an_ids_name_and_values_is_passed_over(name, ids):
    frame = pd.DataFrame(FIGURE_1, index=pd.Index(list(ids), name=name))
    with pytest.warns(UserWarning, match="Make it the index"):
        assert counts(frame.reset_index()) == (3, 13, 9)


def test_ids_under_another_name_are_a_run_with_a_warning():
    with pytest.warns(UserWarning, match="'whatever' counts as a run"):
        assert counts(pd.DataFrame({"whatever": [f"g{row}" for row in range(50)], "a": 1})) == (2, 1225, 1225)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 1, 2], "a column for each run"),
        ([[1, 2], [1]], "a column for each run"),
        (np.empty((3, 0)), "a column for each run"),
        ([[0.25], [1.5], [2.75]], "measurements"),
        ([["3,7"], ["3"]], r"3\|7"),
        ([[[3, 7]], [3]], r"3\|7"),
    ],
)
def test_what_is_not_a_table_of_labels_is_refused(labels, message):
    with pytest.raises(InputError, match=message):
        clustrobust.robustness(labels)


def test_undefined_values_are_none():
    apart = clustrobust.robustness([[1, 1], [2, 2]])
    assert (apart.robustness, apart.chance, apart.adjusted) == (None, None, None)
    for trivial in ([[1], [1], [2]], [[1, 1], [1, 1], [1, 1]]):
        score = clustrobust.robustness(trivial)
        assert (score.robustness, score.chance, score.adjusted) == (1, 1, None)


def test_chance_and_adjusted_by_hand():
    score = clustrobust.robustness(FIGURE_1)
    chance = (13 / 15) / (3 * (1 - (12 / 15) ** 2 * (8 / 15)))
    assert (score.chance, score.adjusted) == pytest.approx((chance, (13 / 27 - chance) / (1 - chance)))


@pytest.mark.parametrize("shares", [[0.05] * 20, [0.8] + [0.02] * 10, [0.5, 0.3, 0.2]])
def test_chance_is_what_shuffled_labels_score(shares):
    rng = np.random.default_rng(0)
    labels = np.column_stack([rng.choice(len(shares), 1500, p=shares) - (run % 2) for run in range(6)])
    labels.sort(axis=0)
    real = clustrobust.robustness(labels)
    shuffled = [clustrobust.robustness(rng.permuted(labels, axis=0)) for _ in range(5)]
    assert np.mean([score.robustness for score in shuffled]) == pytest.approx(real.chance, abs=0.002)
    assert max(abs(score.adjusted) for score in shuffled) < 0.01 < real.adjusted
