"""report.html: one file that holds its own figures, numbers, styles and scripts."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clustrobust._utils.text import counted
from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.files import atomic, read_json
from clustrobust.plot import text
from clustrobust.report.page import commands, findings, methods
from clustrobust.report.page.answers import Answer, load_answers
from clustrobust.report.page.data import Source, grouped_table, packet, study_sources
from clustrobust.report.page.replication import replication_of
from clustrobust.report.tables import ReportTables, records
from clustrobust.store.columns import CELL_TRANSFORMS, SCORECARD_FIGURES, SCORECARD_TABLES, STUDY_TABLES
from clustrobust.store.dataframes import read_frame
from clustrobust.store.layout import Layout

DESCRIPTIONS = {
    "figure1": "How robustness is computed",
    "figure2": "Robustness of the hierarchical linkages",
    "figure3": "Robustness of each algorithm on each dataset",
    "figure4": "Mean robustness of each algorithm",
    "figure5": "Variation of robustness between datasets",
    "table1": "The algorithms",
    "table2": "The datasets and their correlation graphs",
}

HERE = Path(__file__).parent
STYLES = ("base", "tables", "study", "explore", "plots", "print")
TABLES = (*STUDY_TABLES, "baseline", "replicates", "replication", "comparison", "claims")


# Which of the paper's figures say something about this study.


def telling_figures(results: ReportTables) -> dict[str, str]:
    """In the paper's order, each with its description. The others would be empty, or repeat Figure 3."""
    tells = {
        "figure2": set(LINKAGES) <= set(results.algorithms),  # Figure 3 then has only their mean
        "figure4": len(results.usable_datasets) > 1,
        "figure5": any(row["cv"] is not None for row in results.rows("summary")),
        "table2": bool(results.rows("graphs", status="ok")),
    }
    return {name: description for name, description in DESCRIPTIONS.items() if tells.get(name, True)}


# report.html: one file that holds its own figures, numbers, style and scripts.


def render(root: Path, *, parts: Sequence[str] = ("study",), scorecard: bool = False, review: bool = False) -> None:
    """Write report.html. `parts` has "study", "choice" or both, and the page opens on the first."""
    results, layout = ReportTables(root), Layout(root)
    answers = list(load_answers(results)) if "choice" in parts else []
    study = _study(results, scorecard, review) if "study" in parts else {}
    sources = {"study": study_sources(results), "choice": _choice_sources(layout, answers)}
    failures = [*findings.choice_failures(results, answers)]
    failures += findings.study_failures(results, scorecard=scorecard, review=review) if study else ()
    provenances = {
        part: read_json(layout.provenance if part == "study" else layout.choice_provenance) for part in parts
    }
    page = (
        _environment()
        .get_template("report.html")
        .render(
            **study,
            results=results,
            parts=parts,
            scorecard=scorecard,
            review=review,
            answers=answers,
            failures=failures,
            warnings=findings.warnings_of(results, answers, study=bool(study)),
            methods=[_methods(results, answers, part, provenances[part], scorecard) for part in parts],
            data={
                "tables": packet(study.get("numbers", {})),
                "sources": [source._asdict() for part in parts for source in sources[part]],
            },
            style=Markup("\n".join((HERE / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in STYLES)),
            modules={file.stem: _address(file, "text/javascript") for file in sorted(HERE.glob("scripts/*.js"))},
        )
    )
    with atomic(layout.report) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _study(results: ReportTables, scorecard: bool, review: bool) -> dict[str, Any]:
    figures, by_dataset = telling_figures(results), findings.by_dataset(results)
    tables = {name: results.rows(name) for name in TABLES + SCORECARD_TABLES * scorecard}
    for name in (*figures, *SCORECARD_FIGURES * scorecard, *["sensitivity"] * review):
        tables[f"figure-{name}"] = records(results.without_paths(read_frame(results.figure(name, "tsv"))))
    overview, replication = findings.overview(results, by_dataset), replication_of(results)
    return {
        "sweeps": by_dataset,
        "overview": overview,
        "findings": findings.sentences(results, overview, replication),
        "replication": replication,
        "figures": figures,
        "numbers": {name: grouped_table(rows, ("dataset", "algorithm")) for name, rows in tables.items()},
    }


def _choice_sources(layout: Layout, answers: Sequence[Answer]) -> list[Source]:
    if not answers:
        return []
    from clustrobust.report.page.choice_data import choice_source  # slow to import, and no study needs it

    return [choice_source(layout, answer, 1 / len(answers)) for answer in answers if answer.ok]


def _methods(
    results: ReportTables, answers: Sequence[Answer], part: str, provenance: dict[str, Any], scorecard: bool
) -> dict[str, Any]:
    # Where the data were fetched and the results were put is nobody else's business.
    config = {
        name: value for name, value in provenance["config"].items() if name not in ("geo", "results", "plugin_folder")
    }
    described = {
        "part": part,
        **provenance,
        "config": json.dumps(results.hide_paths(config), indent=2, ensure_ascii=False),
    }
    if part == "choice":
        return described | {
            "inputs": [(own.dataset, own.outcome.prepared.metadata.get("sha256")) for own in answers],
            "paragraph": methods.choice_paragraph(answers, provenance),
            "citations": methods.choice_citations(answers),
        }
    return described | {
        "inputs": [(f"{row['dataset']} ({row['source']})", row["sha256"]) for row in results.rows("datasets")],
        "paragraph": methods.paragraph(results, provenance, scorecard=scorecard),
        "citations": methods.citations(results, scorecard=scorecard),
    }


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    for function in (text.decimal, text.whole, counted, text.share, text.span, findings.parts):
        environment.filters[function.__name__] = function
    environment.filters["address"] = _address
    environment.globals |= {
        "STATUS": text.STATUS,
        "CELL_TRANSFORMS": CELL_TRANSFORMS,
        "commands": commands,
        "link": _link,
    }
    return environment


def _address(file: Path, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"


def _link(**view: Any) -> str:
    """See scripts/state.js."""
    return f"#{urlencode(view, doseq=True, safe='/')}"
