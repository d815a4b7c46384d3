"""Writes report.html, with each further part that the folder has whole and current."""

from pathlib import Path

from clustrobust.files import read_json, read_tsv
from clustrobust.report.page.build import render
from clustrobust.store.freshness import is_current
from clustrobust.store.layout import Layout
from clustrobust.study.worker import serve

PARTS = {"study": ("datasets", ["write_tables", "draw_figures"]), "choice": ("choice", ["write_choice"])}


def main(results: Path, opening: str) -> None:
    layout = Layout(results)

    def has(*jobs: str) -> bool:
        return all(is_current(layout.study_status(job)) for job in jobs)

    def datasets(part: str) -> list[str]:
        return [row["dataset"] for row in read_tsv(layout.table(PARTS[part][0]))]

    others = [
        part for part in PARTS if part != opening and has(*PARTS[part][1]) and datasets(part) == datasets(opening)
    ]
    with_study = "study" in (opening, *others)
    review = with_study and has("write_sensitivity") and read_json(layout.provenance)["config"].get("review", False)
    render(results, parts=[opening, *others], scorecard=with_study and has("write_scorecard"), review=review)


serve(main)
