"""Tables 1 and 2, typeset: the algorithms, and each dataset's correlation graph."""

from collections.abc import Sequence
from itertools import accumulate

from clustrobust.report.figures import canvas as c
from clustrobust.report.figures.canvas import Canvas, wrap
from clustrobust.report.figures.scores import coverage
from clustrobust.report.figures.wording import STATUS, counted, decimal, whole
from clustrobust.report.results import Results, Row

GRAPH = ["threshold", "vertices", "edges"]
PUBLISHED = [f"published_{name}" for name in GRAPH]


def draw_algorithms(results: Results) -> None:
    rows = results.rows("algorithms")
    canvas = Canvas("Table 1. The algorithms", f"{counted(len(rows), 'algorithm')} and the setting varied in each.")
    cells = [
        [results.label(row["algorithm"]), row["family"], row["setting"], row["values"], row["implementation"]]
        for row in rows
    ]
    header = ["Algorithm", "Type", "Varied setting", "Values", "Implementation"]
    _typeset(canvas, header, cells, [0.95, 0.9, 1.25, 1.85, 2.25], text_columns=5)
    if any(row["notes"] for row in results.rows("robustness")):
        canvas.notes(
            ["These are the values asked for. Where a dataset needed others, tables/robustness.tsv has a note."]
        )
    canvas.save(results, "table1", ["algorithm", "label", "family", "setting", "values", "implementation"], rows)


def draw_graphs(results: Results) -> None:
    rows = [_graph_row(results, dataset) for dataset in results.rows("datasets")]
    compared = bool(results.rows("published"))
    header = ["Dataset", "Organism", "Threshold used", "Spectral threshold", "Vertices", "Edges"]
    widths = [1.0, 1.55, 0.78, 0.74, 0.65, 0.78]
    if compared:
        header += ["Published threshold", "Published vertices", "Published edges"]
        widths += [0.76, 0.76, 0.78]
    cells, notes = [], []
    for row in rows:
        if row["status"] in STATUS:
            ours = [
                _threshold(row["threshold"]),
                _threshold(row["spectral_threshold"]),
                "",
                f"\N{MULTIPLICATION SIGN} {STATUS[row['status']]}",
            ]
        else:
            ours = [_threshold(row["threshold"]), _threshold(row["spectral_threshold"])]
            ours += [whole(row["vertices"]), whole(row["edges"])]
        theirs = [
            _threshold(row["published_threshold"]),
            whole(row["published_vertices"]),
            whole(row["published_edges"]),
        ]
        name = row["dataset"] + (" \N{DAGGER}" if row["flag"] else "")
        cells.append([name, row["organism"], *ours, *theirs][: len(header)])
        if row["flag"]:
            notes.append(f"\N{DAGGER} {row['dataset']}: {row['flag']}")
    meaning = "An edge joins two items whose correlation reaches the threshold; items with no edge are not counted."
    canvas = Canvas("Table 2. The datasets and their correlation graphs", f"{coverage(results)}. {meaning}")
    _typeset(canvas, header, cells, widths, text_columns=2)
    if not results.rows("graphs"):
        notes.append("This study built no graph.")
    canvas.notes(notes)
    columns = ["dataset", "organism", "status", "spectral_threshold", *GRAPH, *(PUBLISHED if compared else []), "flag"]
    canvas.save(results, "table2", columns, rows)


def _threshold(value: float | None) -> str:
    return decimal(value) if value is None or round(value, 2) == value else str(value)


def _graph_row(results: Results, dataset: Row) -> Row:
    name = dataset["dataset"]
    graph, published = results.row("graphs", dataset=name), results.row("published", dataset=name)
    flags = [results.row("comparison", dataset=name, quantity=quantity).get("flag") for quantity in GRAPH]
    return {
        "dataset": name,
        "organism": dataset["organism"],
        "status": graph.get("status", "") if dataset["status"] == "ok" else dataset["status"],
        **{column: graph.get(column) for column in ("spectral_threshold", *GRAPH)},
        **{f"published_{column}": published.get(column) for column in GRAPH},
        "flag": " | ".join(dict.fromkeys(filter(None, flags))),
    }


def _typeset(
    canvas: Canvas, header: Sequence[str], rows: Sequence[Sequence[str]], shares: Sequence[float], text_columns: int
) -> None:
    """Rule off a table. The columns after the first `text_columns` hold numbers, set to the right."""
    widths = [c.INNER * share / sum(shares) for share in shares]
    edges = list(accumulate(widths, initial=c.MARGIN))

    def rule() -> None:
        canvas.line([edges[0], edges[-1]], [canvas.y] * 2, c.INK, 0.6)

    rule()
    for number, row in enumerate([header, *rows]):
        bold = number == 0
        cells = [wrap(text, width - 0.08, c.SMALL, bold) for text, width in zip(row, widths, strict=True)]
        height = max(map(len, cells)) * c.LINE + 0.05
        if number and number % 2 == 0:
            canvas.box(edges[0], canvas.y, c.INNER, height, c.WASH)
        for column, lines in enumerate(cells):
            x, ha = (edges[column] + 0.04, "left") if column < text_columns else (edges[column + 1] - 0.04, "right")
            canvas.lines(x, canvas.y + height / 2, lines, size=c.SMALL, bold=bold, ha=ha)
        canvas.y += height
        if bold:
            rule()
    rule()
