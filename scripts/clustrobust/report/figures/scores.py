"""Figures 2 and 3: R of each algorithm on each dataset."""

from collections.abc import Sequence
from statistics import fmean

from clustrobust.algorithms.linkages import LINKAGES
from clustrobust.algorithms.registry import MODULES
from clustrobust.report.figures.bars import MOST_PANELS, Bar, Panel, draw_key, draw_panels, with_published
from clustrobust.report.figures.canvas import Canvas
from clustrobust.report.figures.wording import STATUS, share
from clustrobust.report.results import HIERARCHICAL, Results, Row

COLUMNS = ["dataset", "algorithm", "status", "single_run", "robustness", "published_digitised"]


def has_all_linkages(results: Results) -> bool:
    return set(LINKAGES) <= set(results.algorithms)


def headline_algorithms(results: Results) -> list[str]:
    """The algorithms of Figures 3 to 5, in which one mean stands for the four linkages."""
    if not has_all_linkages(results):
        return results.algorithms
    return [HIERARCHICAL, *(name for name in results.algorithms if name not in LINKAGES)]


def score(results: Results, dataset: str, algorithm: str) -> Row:
    """One dataset's row of COLUMNS, for an algorithm or for the mean of the linkages."""
    names = LINKAGES if algorithm == HIERARCHICAL else (algorithm,)
    sweeps = [results.row("robustness", dataset=dataset, algorithm=name) for name in names]
    values = [sweep["robustness"] for sweep in sweeps]
    value = None if None in values else fmean(values)
    column = "hierarchical_mean" if algorithm == HIERARCHICAL else algorithm
    in_paper = all(name in MODULES and results.row("algorithms", algorithm=name)["method"] == name for name in names)
    return {
        "dataset": dataset,
        "algorithm": algorithm,
        "status": next((sweep["status"] for sweep in sweeps if sweep["status"] != "ok"), "ok"),
        "single_run": "yes" if value is not None and any(sweep["runs"] == 1 for sweep in sweeps) else "",
        "robustness": value,
        "published_digitised": results.row("published", dataset=dataset).get(column) if in_paper else None,
    }


def coverage(results: Results) -> str:
    return share(len(results.usable_datasets), len(results.datasets), "dataset")


def draw_linkages(results: Results) -> None:
    linkages = [row["algorithm"] for row in results.rows("algorithms") if row["method"] in LINKAGES]
    title = "Figure 2. Robustness of the hierarchical linkages"
    if linkages:
        _draw(results, "figure2", title, results.datasets, linkages, [])
    else:
        Canvas(title, "This study includes no hierarchical linkage.").save(results, "figure2", COLUMNS, [])


def draw_all_algorithms(results: Results) -> None:
    datasets, notes = results.datasets, []
    if has_all_linkages(results):
        notes.append("Hierarchical is the mean of the four linkages, where all four have an R.")
    if "paraclique" in results.algorithms and len(datasets) > 1:
        datasets = sorted(datasets, key=lambda dataset: -(score(results, dataset, "paraclique")["robustness"] or 0))
        notes.append("Datasets are in order of paraclique's R.")
    title = "Figure 3. Robustness of each algorithm on each dataset"
    _draw(results, "figure3", title, datasets, headline_algorithms(results), notes)


def _draw(
    results: Results, name: str, title: str, datasets: Sequence[str], algorithms: Sequence[str], notes: list[str]
) -> None:
    scores = {
        (dataset, algorithm): score(results, dataset, algorithm) for dataset in datasets for algorithm in algorithms
    }
    bars = {key: _bar(results, row) for key, row in scores.items()}
    if len(datasets) <= min(len(algorithms), MOST_PANELS):  # whichever are fewer get the panels
        rows = [results.label(algorithm) for algorithm in algorithms]
        panels = [Panel(d, [bars[d, a] for a in algorithms], caption="R") for d in datasets]
    else:
        rows = list(datasets)
        panels = [Panel(results.label(a), [bars[d, a] for d in datasets], caption="R") for a in algorithms]
    canvas = Canvas(title, f"R is 1 when every setting puts the same pairs of items together. {coverage(results)}.")
    draw_panels(canvas, rows, panels)
    draw_key(canvas, panels, "this study")
    if any(bar.failed for bar in bars.values()):
        notes.append("\N{MULTIPLICATION SIGN} marks a sweep with no result, which is left out of means.")
    if any(bar.missing == "undefined" for bar in bars.values()):
        notes.append("R is undefined when no run puts any two items together.")
    canvas.notes([" ".join(notes)])
    canvas.save(results, name, COLUMNS, scores.values())


def _bar(results: Results, row: Row) -> Bar:
    value, published, failed = row["robustness"], row["published_digitised"], row["status"] != "ok"
    if row["dataset"] not in results.usable_datasets:
        missing = "no data"
    else:
        missing = STATUS[row["status"]] if failed else "undefined" if value is None else ""
    # The paper's values have three places; with two, equal ones can round apart.
    text = with_published(value, published, 3 if results.rows("published") else 2)
    return Bar(value, text, missing, failed, bool(row["single_run"]), published)
