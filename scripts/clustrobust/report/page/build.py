"""report.html: one file that holds its own figures, numbers, style and script."""

import base64
import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clustrobust.files import atomic, read_json
from clustrobust.folder.catalogue import PAPER_FIGURES, SCORECARD_FIGURES, SCORECARD_TABLES, STUDY_TABLES
from clustrobust.folder.frames import read_frame
from clustrobust.plot import wording
from clustrobust.report.page import findings, methods, sweeps
from clustrobust.report.results import Results, Row, records

HERE = Path(__file__).parent
SCRIPTS = ("dom.js", "numbers.js", "plots.js", "details.js", "sorting.js")
TABLES = (*STUDY_TABLES, "baseline", "comparison", "claims")


def render(results: Path, *, scorecard: bool) -> None:
    """Write report.html from tables/, provenance.json and figures/ (the scorecard's too, if `scorecard`)."""
    study = Results(results)
    provenance = read_json(results / "provenance.json")
    figures = PAPER_FIGURES + (SCORECARD_FIGURES if scorecard else ())
    tables = {name: study.rows(name) for name in TABLES + (SCORECARD_TABLES if scorecard else ())}
    tables |= {f"figures/{name}": records(read_frame(study.figure(name, "tsv"))) for name in figures}
    by_dataset = sweeps.by_dataset(study)
    overview = sweeps.overview(study, by_dataset)
    page = (
        _environment()
        .get_template("report.html")
        .render(
            results=study,
            provenance=provenance,
            config=json.dumps(provenance["config"], indent=2, ensure_ascii=False),
            scorecard=scorecard,
            sweeps=by_dataset,
            overview=overview,
            findings=findings.sentences(study, overview),
            failures=findings.failures(study),
            methods=methods.paragraph(study, provenance, scorecard=scorecard),
            citations=methods.citations(study, scorecard=scorecard),
            images={name: base64.b64encode(study.figure(name, "png").read_bytes()).decode() for name in figures},
            numbers={name: _compact(rows) for name, rows in tables.items()},
            style=_static("report.css"),
            script=Markup("\n").join(map(_static, SCRIPTS)),
        )
    )
    with atomic(results / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8")


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    for function in (wording.decimal, wording.whole, wording.counted, wording.share, wording.span, sweeps.parts):
        environment.filters[function.__name__] = function
    environment.globals["STATUS"] = wording.STATUS
    return environment


def _static(name: str) -> Markup:
    return Markup((HERE / "static" / name).read_text(encoding="utf-8"))


def _compact(rows: list[Row]) -> dict[str, Any]:
    """A table for the page's script: rows in groups that share a dataset and algorithm, to six significant digits."""
    columns = list(rows[0]) if rows else []
    keys = [column for column in columns if column in ("dataset", "algorithm")]
    rest = [column for column in columns if column not in keys]
    groups: dict[tuple[str, ...], list[list[Any]]] = {}
    for row in rows:
        cells = [float(f"{row[column]:.6g}") if type(row[column]) is float else row[column] for column in rest]
        groups.setdefault(tuple(row[key] for key in keys), []).append(cells)
    return {"columns": keys + rest, "groups": list(groups.items())}
