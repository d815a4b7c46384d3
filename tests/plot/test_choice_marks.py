"""The plots of `choose` put each value, name and colour where it belongs."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.plot.colours import NO_GROUP, cluster_colour, group_colours


def texts_of(artists):
    return [text.get_text().strip() for text in artists]


def test_no_two_of_a_hundred_clusters_share_a_colour_and_a_label_has_others():
    colours = set(map(cluster_colour, range(1, 101)))
    assert len(colours) == 100
    assert colours.isdisjoint([NO_GROUP, *group_colours(map(str, range(50))).values()])
    assert list(group_colours(["day 10", "day 2", "day 10"])) == ["day 2", "day 10"]


def test_a_cluster_has_one_colour_in_every_plot_even_where_others_are_absent(tables):
    def new():
        return Figure().subplots()

    names, clusters = list("abc"), pd.Series([2, 2, 1], list("abc"))
    track = plot.consensus(pd.DataFrame(np.eye(3), names, names), clusters, ax=new()).child_axes[0].images[0]
    (points,) = plot.embedding(tables["embedding"][1:2], ax=new()).collections
    curve = plot.survival(tables["survival"].query("cluster == 2"), ax=new()).lines[0]
    chip = plot.markers(tables["marker_expression"], ax=new()).patches[1]
    found = track.get_array()[0, 0].tolist(), points.get_facecolor()[0], curve.get_color(), chip.get_facecolor()
    assert set(map(to_hex, found)) == {cluster_colour(2)}


def test_tracks_follow_the_order_of_the_map_and_have_a_key(ax):
    frame = pd.DataFrame(np.eye(3), list("cab"), list("cab"))
    labels = pd.DataFrame({"kind": ["_x", None, "y"], "age": [30.0, 50, 70]}, list("abc"))
    plot.consensus(frame, pd.Series([1, 2, 1], list("abc")), labels, names=["T", "B"], ax=ax)
    colours = group_colours(["_x", "y"])
    assert list(map(to_hex, ax.child_axes[0].images[0].get_array()[1].tolist())) == [
        colours["y"],
        colours["_x"],
        NO_GROUP,
    ]
    key = ["Cluster", "1: T", "2: B", "kind", "_x", "y", "not known", "age", "70", "50", "30"]
    assert texts_of(ax.get_legend().get_texts()) == key


def test_the_numbers_at_risk_are_those_still_followed(ax):
    curve = {"cluster": 1, "time": [5, 12, 40], "at_risk": [6, 4, 1], "censored": 0, "survival": [0.7, 0.2, 0]}
    plot.survival(pd.DataFrame(curve), ax=ax)
    at_risk = {text.xy[0]: text.get_text() for text in ax.texts[2:]}
    assert [at_risk[time] for time in (0, 5, 10, 15, 40)] == ["6", "6", "4", "1", "1"]


@pytest.mark.parametrize(
    ("conditions", "order"), [(["wt", "wt", "ko", "ko"], "wt ko"), (["10", "10", "9", "9"], "9 10")]
)
def test_conditions_are_in_order_with_each_mean_above_its_name(ax, conditions, order):
    plot.module_conditions(pd.DataFrame({"cluster_1": [1.0, 0.6, -1, -0.6], "condition": conditions}), ax=ax)
    places = dict(zip(texts_of(ax.get_xticklabels()), ax.get_xticks(), strict=True))
    assert " ".join(places) == order
    highest = min(ax.collections[0].get_segments(), key=lambda segment: segment[0, 1])  # y runs downwards
    assert highest[:, 0].mean() == pytest.approx(places[conditions[0]])


def test_only_a_correlation_has_a_sign_and_only_a_significant_effect_a_star(ax, tables):
    plot.module_traits(tables["traits"], ax=ax)
    unsigned, signed = (image.get_array().compressed().tolist() for image in ax.images)
    assert (unsigned, signed) == ([0.9, 0.7], [-0.4])
    assert texts_of(ax.texts)[1:] == ["\N{MINUS SIGN}0.40", "0.70* curve"]
