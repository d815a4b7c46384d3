"""Writes the table of verdicts, and each dataset's folder of clusters."""

from pathlib import Path
from typing import Any

from clustrobust.folder.frames import write_frame
from clustrobust.folder.layout import Layout
from clustrobust.folder.status import Facts
from clustrobust.study.worker import serve
from clustrobust.tables.choice import Outcome, choice_table, publish
from clustrobust.tables.provenance import write_provenance


def main(
    results: Path, steps: dict[str, list[str]], items: str, idle: list[str], config: dict[str, Any], sources: list[str]
) -> Facts:
    layout = Layout(results)
    outcomes = [Outcome.load(layout, dataset, own, idle) for dataset, own in steps.items()]
    write_frame(layout.table("choice"), choice_table(outcomes, items))
    write_provenance(layout.choice_provenance, config, sources)
    return {
        "steps": steps,
        "idle": idle,
        "summaries": {outcome.dataset: outcome.summary() for outcome in outcomes},
        "failed": any(outcome.has_failures for outcome in outcomes),
        "also_wrote": list(map(str, publish(layout, outcomes))),
    }


serve(main)
