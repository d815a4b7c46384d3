"""Writes report.html, a single file that contains its figures, numbers, styles and scripts."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clustrobust._utils.text import counted, listed
from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.files import atomic, read_json
from clustrobust.metrics.ranking import TRIVIAL_MEANS, mean_count, trivial_on
from clustrobust.plot import text
from clustrobust.plot.colours import CONSENSUS_RAMP, HEAT_MAP_LIMIT, MEASUREMENT_RAMP, MOST_CURVES, NO_GROUP
from clustrobust.report.choice_methods import choice_citations, choice_paragraph
from clustrobust.report.figures import SENSITIVITY_TITLE, TITLES
from clustrobust.report.page import commands, findings, methods
from clustrobust.report.page.answers import Answer, load_answers
from clustrobust.report.page.data import MOST_SETS, Source, grouped_table, packet, study_sources
from clustrobust.report.page.replication import replication_of
from clustrobust.report.tables import ReportTables, records
from clustrobust.selection.verdicts import DISSOLVED, SIGNIFICANT, STABLE
from clustrobust.store.columns import CELL_TRANSFORMS, SCORECARD_FIGURES, SCORECARD_TABLES, STUDY_TABLES
from clustrobust.store.dataframes import read_frame
from clustrobust.store.layout import Layout
from clustrobust.store.publish import FROM_PYTHON
from clustrobust.tables.item_nouns import MIXED
from clustrobust.tables.published import DIGITISING_ERROR, PAPER_DATASETS, USED_FOR_DEFAULTS

HERE = Path(__file__).parent
STYLES = ("base", "tables", "study", "explore", "plots", "print")
TABLES = (*STUDY_TABLES, "baseline", "replicates", "replication", "comparison", "claims")

# Values that Python defines, and the page needs too.
SCRIPT_CONSTANTS = {
    "BLANK": text.BLANK,
    "CONSENSUS_RAMP": CONSENSUS_RAMP,
    "DISSOLVED": DISSOLVED,
    "HEAT_MAP_LIMIT": HEAT_MAP_LIMIT,
    "MEASUREMENT_RAMP": MEASUREMENT_RAMP,
    "MOST_CURVES": MOST_CURVES,
    "MOST_SETS": MOST_SETS,
    "NO_GROUP": NO_GROUP,
    "SIGNIFICANT": SIGNIFICANT,
    "STABLE": STABLE,
}
TEMPLATE_CONSTANTS = {
    "CELL_TRANSFORMS": CELL_TRANSFORMS,
    "DIGITISING_ERROR": DIGITISING_ERROR,
    "MIXED": MIXED,
    "PAPER_DATASETS": PAPER_DATASETS,
    "RANGE_VERDICTS": findings.RANGE_VERDICTS,
    "SENSITIVITY_TITLE": SENSITIVITY_TITLE,
    "STABLE": STABLE,
    "STATUS": text.STATUS,
    "TRIVIAL_MEANS": TRIVIAL_MEANS,
    "USED_FOR_DEFAULTS": USED_FOR_DEFAULTS,
}


def render(root: Path, *, parts: Sequence[str] = ("study",), scorecard: bool = False, review: bool = False) -> None:
    """Write report.html. `parts` has "study", "choice" or both, and the page opens on the first."""
    results, layout = ReportTables(root), Layout(root)
    answers = list(load_answers(results)) if "choice" in parts else []
    study = _study(results, scorecard, review) if "study" in parts else {}
    sources = {"study": study_sources(results), "choice": _choice_sources(layout, answers)}
    files = {"study": layout.provenance, "choice": layout.choice_provenance}
    provenances = {part: read_json(files[part]) for part in parts}
    is_from_python = provenances.get("choice", {}).get(FROM_PYTHON, False)
    failures = list(findings.choice_failures(results, answers, is_from_python=is_from_python))
    if study:
        failures += findings.study_failures(results, scorecard=scorecard, review=review)
    template = _environment().get_template("report.html")
    page = template.render(
        **study,
        results=results,
        parts=parts,
        scorecard=scorecard,
        review=review,
        answers=answers,
        is_from_python=is_from_python,
        failures=failures,
        warnings=findings.warnings_of(results, answers, study=bool(study)),
        methods=[_methods(results, answers, part, provenances[part], scorecard) for part in parts],
        sources=[source for part in parts for source in sources[part]],
        tables=packet(study.get("numbers", {})),
        data={"constants": SCRIPT_CONSTANTS},
        style=Markup("\n".join((HERE / "styles" / f"{name}.css").read_text(encoding="utf-8") for name in STYLES)),
        modules={file.stem: _data_url(file, "text/javascript") for file in sorted(HERE.glob("scripts/*.js"))},
    )
    with atomic(layout.report) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _study(results: ReportTables, scorecard: bool, review: bool) -> dict[str, Any]:
    """The templates' variables for the study."""
    figures, by_dataset = _informative_figures(results), findings.by_dataset(results)
    table_names, figure_names = list(TABLES), list(figures)
    if scorecard:
        table_names += SCORECARD_TABLES
        figure_names += SCORECARD_FIGURES
    if review:
        figure_names.append("sensitivity")
    tables = {name: results.rows(name) for name in table_names}
    for name in figure_names:
        tables[f"figure-{name}"] = records(results.without_paths(read_frame(results.figure(name, "tsv"))))
    overview, replication = findings.overview(results, by_dataset), replication_of(results)
    return {
        "noun": results.nouns.row,
        "sweeps": by_dataset,
        "claims": findings.claims(results),
        "overview": overview,
        "findings": findings.sentences(results, overview, replication),
        "replication": replication,
        "figures": figures,
        "numbers": {name: grouped_table(rows, ("dataset", "algorithm")) for name, rows in tables.items()},
    }


def _informative_figures(results: ReportTables) -> dict[str, str]:
    """The titles of the paper's figures that are worth showing. The others would be empty, or repeat Figure 3."""
    is_informative = {
        "figure2": set(LINKAGES) <= set(results.algorithms),  # Figure 3 then has only their mean
        "figure4": len(results.usable_datasets) > 1,
        "figure5": any(row["cv"] is not None for row in results.rows("summary")),
        "table2": bool(results.rows("graphs", status="ok")),
    }
    return {name: title for name, title in TITLES.items() if is_informative.get(name, True)}


def _choice_sources(layout: Layout, answers: Sequence[Answer]) -> list[Source]:
    if not answers:
        return []
    from clustrobust.report.page.choice_data import choice_source  # slow to import, and no study needs it

    return [choice_source(layout, answer, 1 / len(answers)) for answer in answers if answer.ok]


def _methods(
    results: ReportTables, answers: Sequence[Answer], part: str, provenance: dict[str, Any], scorecard: bool
) -> dict[str, Any]:
    # These options name the user's own servers and folders, and the page may be passed on.
    config = {
        name: value for name, value in provenance["config"].items() if name not in ("geo", "results", "plugin_folder")
    }
    described = {
        "part": part,
        **provenance,
        "config": json.dumps(results.hide_paths(config), indent=2, ensure_ascii=False),
    }
    if part == "choice":
        found = [(answer.outcome, answer.table("candidates")) for answer in answers if answer.ok]
        paragraph = results.hide_paths(choice_paragraph(found, provenance))
        return described | {
            "inputs": [(answer.dataset, answer.outcome.prepared.metadata.get("sha256")) for answer in answers],
            "paragraph": paragraph,
            "citations": choice_citations(paragraph),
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
    for function in (text.decimal, text.whole, counted, listed, text.share, text.span, findings.parts):
        environment.filters[function.__name__] = function
    environment.filters["data_url"] = _data_url
    environment.globals |= TEMPLATE_CONSTANTS | {"commands": commands, "link": _link}
    environment.globals |= {"mean_count": mean_count, "trivial_on": trivial_on}
    return environment


def _data_url(file: Path, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"


def _link(**view: Any) -> str:
    """A link to a view of the page. scripts/state.js lists the keys."""
    return f"#{urlencode(view, doseq=True, safe='/')}"
