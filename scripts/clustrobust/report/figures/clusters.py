"""The figures of clusters of samples or cells."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.data.annotations import Compared
from clustrobust.plot.clusters import LINE_HEIGHT, markers_each
from clustrobust.plot.colours import MOST_CURVES
from clustrobust.plot.style import shortened
from clustrobust.report.figures.choice import Draft, title_of
from clustrobust.selection.compare_labels import labels_to_draw
from clustrobust.store.status import Metadata

MOST_LABELS = 6  # that get a track, or a panel of the embedding
MOST_NAMED = 120  # samples; up to so many, the consensus map grows to name them all

Tables = Mapping[str, pd.DataFrame]


def cluster_figures(dataset: str, tables: Tables, compared: Compared, embedded: Metadata) -> dict[str, Draft]:
    """By name. `tables` are those of one level, and `embedded` is the metadata of the embedding."""
    members, labels = tables["members"], labels_to_draw(compared).iloc[:, :MOST_LABELS]
    names = list(tables["clusters"].get("label", []))
    figures = {}
    if "consensus" in tables:
        figures["consensus"] = _consensus(dataset, tables["consensus"], members, labels, names)
        figures["evidence"] = _evidence(dataset, tables["candidates"])
    if "tree" in tables:
        figures["tree"] = _tree(dataset, tables["tree"])
    if len(tables.get("marker_expression", ())):
        figures["markers"] = _markers(dataset, tables["marker_expression"], len(tables["clusters"]), names)
    if "embedding" in tables:
        figures["embedding"] = _embedding(dataset, tables["embedding"], members, labels, names, embedded)
    if "survival" in tables and compared.follow_up:
        time = compared.follow_up.columns[0]
        figures["survival"] = _survival(dataset, tables["survival"], tables["logrank"], time, names)
    return figures


def _consensus(
    dataset: str, table: pd.DataFrame, members: pd.DataFrame, labels: pd.DataFrame, names: list[str]
) -> Draft:
    order, samples = table.iloc[:, 0].tolist(), pd.Index(members["item"])
    matrix = pd.DataFrame(table.iloc[:, 1:].to_numpy(float), order, order)

    def draw(figure: Figure) -> None:
        tracks = labels.set_axis(samples) if len(labels) else None
        plot.consensus(matrix, members["cluster"].set_axis(samples), tracks, names=names, ax=figure.subplots())
        has_clusters = members["cluster"].notna().any()
        title_of(figure, dataset, "consensus" if has_clusters else "no structure. The consensus of the best candidate.")

    side = max(5.8, LINE_HEIGHT * len(order) / 0.64) if len(order) <= MOST_NAMED else 6.4
    return Draft(draw, side, side + 1.4)


def _evidence(dataset: str, candidates: pd.DataFrame) -> Draft:
    def draw(figure: Figure) -> None:
        upper, lower = figure.subplots(2)
        plot.evidence(candidates.assign(level=""), ax=upper).set_title(f"{dataset}: are there clusters?")
        plot.silhouettes(candidates, ax=lower).set_title("How many?")

    return Draft(draw, 6.4)


def _tree(dataset: str, tree: pd.DataFrame) -> Draft:
    def draw(figure: Figure) -> None:
        plot.cluster_tree(tree, ax=figure.subplots())
        title_of(figure, dataset, "how the clusters split. A circle's area shows its size.")

    return Draft(draw, 1 + 0.4 * tree["run"].nunique())


def _markers(dataset: str, expression: pd.DataFrame, total: int, names: list[str]) -> Draft:
    def draw(figure: Figure) -> None:
        plot.markers(expression, names=names, ax=figure.subplots())
        title_of(
            figure,
            dataset,
            "the best markers of " + ("each cluster" if count == total else f"the {count} largest clusters"),
        )

    count = expression["cluster"].nunique()
    step = 0.17 if count <= 30 else 0.11
    return Draft(draw, (2.4 if names else 1.6) + step * count * markers_each(count), max(3.8, 2.4 + step * count))


def _embedding(
    dataset: str, table: pd.DataFrame, members: pd.DataFrame, labels: pd.DataFrame, names: list[str], embedded: Metadata
) -> Draft:
    panels = {"cluster": members["cluster"], "confidence": members["confidence"]}
    panels = {name: values for name, values in panels.items() if name == "cluster" or values.notna().any()}
    panels |= {f"label: {name}": values for name, values in labels.items()}  # one may be called "cluster"
    points, columns = table.assign(**panels), min(2, len(panels))
    rows, side = math.ceil(len(panels) / columns), 2.6 if members["cluster"].nunique() <= 30 else 4.6

    def draw(figure: Figure) -> None:
        for number, by in enumerate(panels, 1):
            ax = plot.embedding(points, by, names=names, ax=figure.add_subplot(rows, columns, number))
            title = shortened(by.removeprefix("label: "), 40) if by.startswith("label: ") else by.capitalize()
            ax.set(title=title, xlabel=f"{embedded['axes']} 1", ylabel=f"{embedded['axes']} 2")
        title_of(figure, dataset, f"all {table['x'].count():,} points, drawn on {embedded['name']}")

    return Draft(draw, 0.3 + side * rows, columns * (side + 1))


def _survival(dataset: str, curves: pd.DataFrame, test: pd.DataFrame, time: str, names: list[str]) -> Draft:
    drawn, p = test["cluster"].head(MOST_CURVES), test["p"].iloc[0]
    title = "survival" if len(drawn) == len(test) else f"survival in the {len(drawn)} largest clusters"
    if not np.isnan(p):
        title += f" (log-rank p = {p:.2g}{'' if len(drawn) == len(test) else f', for all {len(test)}'})"

    def draw(figure: Figure) -> None:
        ax = plot.survival(curves[curves["cluster"].isin(drawn)], names=names, ax=figure.subplots())
        ax.set_xlabel(shortened(time, 60))
        title_of(figure, dataset, title)

    return Draft(draw, 3.8 + 0.14 * len(drawn))
