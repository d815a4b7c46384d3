from itertools import combinations

import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.text import Text

from clustrobust.report.figures import paper, scorecard
from clustrobust.report.figures.layout import STYLE
from clustrobust.report.tables import ReportTables, records
from clustrobust.store.dataframes import read_frame
from report.figures.made_up import LINKAGES, NO_GRAPH, make_results, set_transforms, skip_graphs, write_table


@pytest.fixture
def drawn(monkeypatch):
    """By figure, each text that is drawn and its box in inches. Writing files is slow, and has a test of its own."""
    figures, draw = {}, Text.draw

    def keep(figure, path, **_):
        path.touch()
        if path.suffix == ".png":
            figures[path.stem.rpartition("-")[2]] = []
            figure.set_dpi(300)
            figure.draw_without_rendering()

    def note(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            box = Text.get_window_extent(text, renderer).padded(-2).extents / 300
            [*figures.values()][-1].append((text.get_text(), box.tolist()))

    monkeypatch.setattr(Figure, "savefig", keep)
    monkeypatch.setattr(Text, "draw", note)
    return figures


def words(figure):
    return " ".join(text for text, _ in figure).replace("\n", " ")


def numbers(root, name):
    return records(read_frame(root / "figures" / f"{name}.tsv"))


def test_figure_1_is_the_papers_example_and_the_same_bytes_each_time(tmp_path, monkeypatch):
    for folder, clock in (("a", "0"), ("b", "1700000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        with style.context(STYLE):
            paper.draw_example(ReportTables(tmp_path / folder), "gene")
    (row,) = numbers(tmp_path / "a", "figure1")
    assert (row["pairs_total"], row["pairs_distinct"], row["robustness"]) == (13, 9, pytest.approx(13 / 27))
    for suffix, start in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        first, second = ((tmp_path / folder / "figures" / f"figure1.{suffix}").read_bytes() for folder in "ab")
        assert first.startswith(start)
        assert first == second


def test_figure_3_averages_the_linkages_and_orders_datasets_by_paraclique(tmp_path, drawn):
    outcomes = {
        ("a", "paraclique"): 0.5,
        ("b", "paraclique"): 0.7,
        ("c", "paraclique"): "failed",
        ("b", "ward"): "timeout",
    }
    outcomes |= {("a", name): value for name, value in zip(LINKAGES, (0.6, 0.7, 0.8, 1.0), strict=True)}
    paper.render(make_results(tmp_path, "cab", outcomes=outcomes))
    rows = [row for row in numbers(tmp_path, "figure3") if row["algorithm"] == "hierarchical"]
    assert [row["dataset"] for row in rows] == ["b", "a", "c"]
    assert [(row["status"], row["robustness"]) for row in rows[:2]] == [("timeout", None), ("ok", 0.775)]


def test_what_gave_no_result_is_marked(tmp_path, drawn):
    outcomes = {("a", "qt"): "timeout", ("a", "nnn"): "undefined", ("b", "paraclique"): "single"}
    paper.render(make_results(tmp_path, "abc", outcomes=outcomes, unreadable="c"))
    for mark in ("timed out", "undefined", "single run", "no data"):
        assert mark in words(drawn["figure3"])
    for name in ("figure2", "figure3", "figure4", "figure5", "table2"):
        assert "2 of 3 datasets" in words(drawn[name])
    assert "(1 of 3)" in words(drawn["figure4"])


def test_published_statistics_cover_the_same_datasets_as_ours(tmp_path, drawn):
    outcomes = {("a", "qt"): 0.2, ("b", "qt"): 0.4, ("c", "qt"): "timeout", ("new", "qt"): 0.9}
    paper.render(make_results(tmp_path, ["a", "b", "c", "new"], ["qt"], outcomes=outcomes, in_paper="abc"))
    published = np.array([row["qt"] for row in ReportTables(tmp_path).rows("published")][:2])
    (means,), (variation,) = numbers(tmp_path, "figure4"), numbers(tmp_path, "figure5")
    assert (means["mean"], means["ours_on_shared"], means["shared_datasets"]) == pytest.approx((0.5, 0.3, 2))
    assert means["published_on_shared_digitised"] == pytest.approx(published.mean())
    assert variation["ours_on_shared"] == pytest.approx(1 / 3)
    assert variation["published_on_shared_digitised"] == pytest.approx(published.std() / published.mean())
    assert "digitised" in words(drawn["figure4"])
    assert "same datasets" in words(drawn["figure4"])


def test_a_plug_in_named_like_a_published_column_is_not_compared(tmp_path, drawn):
    paper.render(make_results(tmp_path, ["a"], ["edges"], in_paper=["a"]))
    assert numbers(tmp_path, "figure3")[0]["published_digitised"] is None


def test_empty_figures_say_why(tmp_path, drawn):
    paper.render(make_results(tmp_path, ["a"], ["kmeans"]))
    assert "no hierarchical linkage" in words(drawn["figure2"])
    assert "two datasets or more" in words(drawn["figure5"])
    assert len(list((tmp_path / "figures").iterdir())) == 21


def test_table_2_shows_a_study_with_no_graph_without_a_failure_mark(tmp_path, drawn):
    skip_graphs(make_results(tmp_path, "ab", ["kmeans"], in_paper="a"), "ab")
    paper.render(tmp_path)
    table = words(drawn["table2"])
    assert (table.count("not built"), table.count(NO_GRAPH)) == (2, 1)
    assert "This study built no graph." in table
    assert "\N{MULTIPLICATION SIGN}" not in table
    assert [row["status"] for row in numbers(tmp_path, "table2")] == ["skipped", "skipped"]


def test_table_2_marks_a_graph_that_failed(tmp_path, drawn):
    write_table(make_results(tmp_path, "a", ["kmeans"]), "graphs", [{"dataset": "a", "status": "too_large"}])
    paper.render(tmp_path)
    assert "\N{MULTIPLICATION SIGN} too large" in words(drawn["table2"])
    assert "built no graph" not in words(drawn["table2"])


def test_a_study_in_which_every_sweep_failed_is_still_drawn(tmp_path, drawn):
    make_results(tmp_path, ["a"], ["ward"], outcomes={("a", "ward"): "too_large"})
    for render in (paper.render, paper.render_sensitivity, scorecard.render):
        render(tmp_path)
    for name in ("figure2", "figure3", "figure4", "sensitivity"):
        assert "too large" in words(drawn[name])
    assert "No scorecard for a" in words(drawn["scorecard"])


def test_the_scorecard_states_its_number_of_genes_and_that_it_is_a_reconstruction(tmp_path, drawn):
    scorecard.render(make_results(tmp_path, ["a"], ["ward", "qt", "nnn"], outcomes={("a", "nnn"): "timeout"}))
    for phrase in ("Our reconstruction", "1,000 genes", "1,990 genes", "undefined", "timed out"):
        assert phrase in words(drawn["scorecard"])
    assert "1,000 genes" in words(drawn["perturbation"])


def test_the_figures_of_a_study_of_cells_say_cells(tmp_path, drawn):
    set_transforms(make_results(tmp_path, ["a"], ["ward"]), "pca")
    for render in (paper.render, scorecard.render):
        render(tmp_path)
    for name in ("figure1", "figure2", "figure3", "table2", "scorecard", "perturbation"):
        assert "cells" in words(drawn[name]) and "genes" not in words(drawn[name]), name


@pytest.mark.parametrize("datasets", [1, 9])
def test_long_and_odd_names_neither_collide_nor_leave_the_page(tmp_path, drawn, datasets):
    names = [r"$\oops$ <b> été " + "W" * 40, *(f"GDS{number}" for number in range(1, datasets))]
    algorithms = ["ward", *(f"plug-in {number} " + "with a long name " * (number % 3) for number in range(8))]
    make_results(tmp_path, names, algorithms, in_paper=names[:1], outcomes={(names[0], "ward"): "too_large"}, samples=1)
    for render in (paper.render, paper.render_sensitivity, scorecard.render):
        render(tmp_path)
    assert r"$\oops$" in words(drawn["figure3"])
    for name, boxes in drawn.items():
        assert not [text for text, box in boxes if min(box) < 0 or box[2] > 7.2], name
        collisions = [
            (first, second)
            for (first, a), (second, b) in combinations(boxes, 2)
            if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
        ]
        assert not collisions, name
