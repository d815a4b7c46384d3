"""What every function of `clustrobust.plot` promises."""

import io
import subprocess
import sys

import matplotlib
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.errors import InputError

# Each function, a column that it needs, and the tables that it takes.
TAKES = {
    "algorithm_table": ("family", ["algorithms", "table1.tsv"]),
    "graph_table": ("edges", ["graphs", "table2.tsv"]),
    "worked_example": ("run_1", ["figure1.tsv"]),
    "robustness": ("robustness", ["robustness", "figure2.tsv", "figure3.tsv"]),
    "mean_robustness": ("mean", ["summary", "figure4.tsv"]),
    "robustness_variation": ("cv", ["summary", "figure5.tsv"]),
    "sensitivity": ("difference", ["sensitivity", "sensitivity.tsv"]),
    "scorecard": ("points", ["scorecard", "scorecard.tsv"]),
    "perturbation": ("settings_robustness", ["perturbation", "perturbation.tsv"]),
    "agreement": ("jaccard", ["one sweep"]),
    "candidates": ("score", ["candidates"]),
    "module_heat_map": (None, ["one module"]),
    "module_profile": (None, ["one module"]),
    "eigengenes": (None, ["eigengenes"]),
    "module_conditions": ("condition", ["conditions"]),
    "module_traits": ("effect", ["traits"]),
    "embedding": ("y", ["embedding"]),
    "markers": ("mean", ["marker_expression"]),
    "evidence": ("p", ["sample candidates"]),
    "silhouettes": ("silhouette", ["sample candidates"]),
    "survival": ("at_risk", ["survival"]),
    "consensus": (None, ["consensus"]),
    "cluster_tree": ("parent", ["tree"]),
}
CALLS = [(name, table) for name, (_, tables) in TAKES.items() for table in tables]


@pytest.mark.parametrize(("name", "table"), CALLS)
def test_it_draws_into_the_given_axes_and_touches_nothing_else(tables, name, table):
    figure = Figure(figsize=(6, 3))
    ax, other = figure.subplots(1, 2)
    frame, settings, children = tables[table].copy(), matplotlib.rcParams.copy(), figure.get_children()
    empty = len(other.get_children())
    assert getattr(plot, name)(frame, ax=ax) is ax
    figure.draw_without_rendering()
    assert len(ax.get_children()) > len(other.get_children()) == empty
    assert (figure.get_children(), figure.get_size_inches().tolist()) == (children, [6, 3])
    assert dict.__eq__(matplotlib.rcParams, settings)
    assert not pyplot.get_fignums()
    pd.testing.assert_frame_equal(frame, tables[table])


@pytest.mark.parametrize("name", plot.__all__)
def test_with_no_axes_it_makes_a_figure_even_from_plain_read_csv(tables, name):
    frame = pd.read_csv(io.StringIO(tables[TAKES[name][1][-1]].to_csv(index=False)))
    figure = getattr(plot, name)(frame).figure
    try:
        figure.draw_without_rendering()
        assert pyplot.get_fignums() == [figure.number]
    finally:
        pyplot.close(figure)


@pytest.mark.parametrize("name", plot.__all__)
def test_a_bad_table_gets_a_short_message_and_no_figure(tables, name):
    column, (table, *_) = TAKES[name]
    frame = tables[table]
    for bad, message in (
        (frame.drop(columns=column), f"no column '{column}'") if column else (frame.assign(id="a"), "'id' must hold"),
        (frame[:0], "no rows"),
        ("a.tsv", "got str"),
    ):
        with pytest.raises(InputError, match=message):
            getattr(plot, name)(bad)
    assert not pyplot.get_fignums()


def test_words_in_a_column_of_numbers_are_named(ax):
    with pytest.raises(InputError, match=r"'robustness' must hold numbers.*high"):
        plot.robustness(pd.DataFrame({"algorithm": ["qt"], "robustness": ["high"]}), ax=ax)


def test_drawing_into_an_axes_loads_neither_pyplot_nor_the_report():
    code = """
import sys, pandas, matplotlib.figure
from clustrobust.plot import *
robustness(pandas.DataFrame({"algorithm": ["qt"], "robustness": [0.5]}), ax=matplotlib.figure.Figure().subplots())
print([name for name in sys.modules if name.startswith(("matplotlib.pyplot", "clustrobust.report", "numba"))])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
