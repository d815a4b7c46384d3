"""The figures of gene modules."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.files import atomic
from clustrobust.io.conditions import Conditions
from clustrobust.io.sample_table import Traits, is_blank
from clustrobust.plot.all_modules import grid_of
from clustrobust.plot.colours import GREY, HEAT_MAP_KEY
from clustrobust.report.figures.choice import WIDTH, Draft, title_of
from clustrobust.report.figures.layout import STYLE

MOST_MODULES, MOST_TRAITS = 200, 24  # in one figure
MOST_CONDITIONS = 50  # whose names fit below a panel
A4 = (8.27, 11.69)  # inches
PER_PAGE = 8
SMALL_TICKS = {"xtick.labelsize": 5, "ytick.labelsize": 5, "ytick.major.pad": 2, "xtick.major.pad": 2}
KEY = (
    f"Heat maps: {HEAT_MAP_KEY} Missing values are grey.\n"
    "Profiles: The dark line is the eigengene. Genes that rise with it are pale blue, and those that fall are orange. "
    "Values are standard deviations from each gene's mean."
)


def module_figures(
    dataset: str,
    tables: Mapping[str, pd.DataFrame],
    profiles: Sequence[pd.DataFrame],
    conditions: Conditions,
    traits: Traits,
) -> dict[str, Draft]:
    """By name. `tables` are those of one level, and `profiles` has each module's standardised genes."""

    def draft(title: str, height: float, function: Any, *arguments: Any, width: float = WIDTH) -> Draft:
        def draw(figure: Figure) -> None:
            function(*arguments, ax=figure.subplots())
            title_of(figure, dataset, title)

        return Draft(draw, height, width)

    figures = {"candidates": draft("every candidate's score", 4, plot.candidates, tables["candidates"])}
    clusters = tables["clusters"].head(MOST_MODULES)
    if clusters.empty:
        return figures
    eigengenes = tables["eigengenes"].set_index("sample").iloc[:, :MOST_MODULES]
    modules = f"the {MOST_MODULES} largest modules" if len(tables["clusters"]) > MOST_MODULES else "the modules"
    height = grid_of(len(clusters))[2] + 1.2
    title = f"{modules} across the samples. A band holds 80% of a module's genes."
    figures["profiles"] = draft(title, height, plot.eigengenes, eigengenes, clusters, profiles)

    tests = tables.get("traits", pd.DataFrame(columns=["cluster", "trait", "q"]))
    ranked = tests.groupby("trait")["q"].min().sort_values(kind="stable").index.tolist()
    if ranked:
        shown = tests[tests["trait"].isin(ranked[:MOST_TRAITS]) & (tests["cluster"] <= MOST_MODULES)]
        title = f"{modules} against " + ("traits" if len(ranked) <= MOST_TRAITS else f"{MOST_TRAITS} of the traits")
        rows = min(0.3, max(0.1, 7 / len(clusters))) * len(clusters)
        width = min(WIDTH, 2.6 + 1.2 * len(ranked))
        figures["traits"] = draft(title, 1.6 + max(1.6, rows), plot.module_traits, shown, width=width)
    if grouping := _grouping(conditions, {name: traits[name] for name in ranked}):
        title = f"{modules} {grouping[0]}. A dot is a sample, and a line is a mean."
        by_condition = eigengenes.assign(condition=grouping[1])
        height = grid_of(len(clusters), len(set(grouping[1]) - {""}))[2] + 1.2
        figures["conditions"] = draft(title, height, plot.module_conditions, by_condition, clusters)
    return figures


def _grouping(conditions: Conditions, traits: Traits) -> tuple[str, list[str]] | None:
    """The conditions; or if they are too many to name, the first of the `traits` that has few enough groups."""
    groupings = {conditions.source: conditions.of_samples} | {f"by {name!r}": cells for name, cells in traits.items()}
    filled = [(source, ["" if is_blank(cell) else cell for cell in cells]) for source, cells in groupings.items()]
    usable = [grouping for grouping in filled if len(set(grouping[1]) - {""}) > 1]
    return min(usable, key=lambda grouping: len(set(grouping[1]) - {""}) > MOST_CONDITIONS, default=None)


def write_module_pages(path: Path, clusters: pd.DataFrame, profiles: Sequence[pd.DataFrame], dataset: str) -> None:
    """Write a PDF with each module's heat map and profile. The file is empty if there are no modules."""
    modules = list(zip(clusters.to_dict("records"), profiles, strict=True))
    with style.context([*STYLE, SMALL_TICKS]), atomic(path) as scratch:
        scratch.touch()
        with PdfPages(scratch, metadata={"CreationDate": None, "Title": f"Modules of {dataset}"}) as pages:
            for start in range(0, len(modules), PER_PAGE):
                pages.savefig(_page(modules[start : start + PER_PAGE], dataset))


def _page(modules: Sequence[tuple[dict[Any, Any], pd.DataFrame]], dataset: str) -> Figure:
    """The margins are fixed, since matplotlib's layout engine would take most of the time."""
    figure = Figure(A4)
    figure.text(0.04, 0.975, dataset, size=10, weight="bold")
    figure.text(0.04, 0.968, KEY, size=6.5, color=GREY, va="top")
    grid = figure.add_gridspec(PER_PAGE, 2, left=0.13, right=0.96, top=0.925, bottom=0.075, hspace=0.25, wspace=0.14)
    for place, (row, genes) in enumerate(modules):
        stability = f", stability {row['stability']:.2f} ({row['grade']})" if row["grade"] else ""
        heat_map = plot.module_heat_map(genes, ax=figure.add_subplot(grid[place, 0]))
        heat_map.set_title(f"Module {row['cluster']}: {row['size']:,} genes{stability}", size=7.5, y=1)
        profile = plot.module_profile(genes, ax=figure.add_subplot(grid[place, 1]))
        profile.set(ylabel="", yticks=[-2, 0, 2])
        for ax in (heat_map, profile):
            for axis in (ax.xaxis, ax.yaxis):  # or it would measure every tick to place a label that is blank
                axis.set_label_coords(0, 0)
            ax.xaxis.set_visible(place == len(modules) - 1)
    return figure
