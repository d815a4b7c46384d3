"""Writes the table of verdicts, and each dataset's summary."""

from pathlib import Path
from typing import Any

from clustrobust.store.dataframes import write_frame
from clustrobust.store.freshness import jobs_behind
from clustrobust.store.layout import Layout
from clustrobust.study.worker import Metadata, serve
from clustrobust.tables.choice import Outcome, choice_table, write_summary
from clustrobust.tables.provenance import write_provenance


def main(
    results: Path,
    steps: dict[str, list[str]],
    items: str,
    inapplicable: list[str],
    run: dict[str, Any],
    table: Path,
    provenance: Path,
) -> Metadata:
    layout = Layout(results)
    outcomes = [Outcome.load(layout, dataset, names, inapplicable) for dataset, names in steps.items()]
    write_frame(table, choice_table(outcomes, items))
    write_provenance(provenance, jobs_behind(layout.listing("choice")).values(), **run)
    return {
        "steps": steps,
        "idle": inapplicable,
        "summaries": {outcome.dataset: outcome.summary() for outcome in outcomes},
        "failed": any(outcome.has_failures for outcome in outcomes),
        "also_wrote": [str(write_summary(layout, outcome)) for outcome in outcomes],
    }


serve(main)
