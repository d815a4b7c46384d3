"""Writes the study's tables."""

from pathlib import Path
from typing import Any

from clustrobust.folder.catalogue import OPTIONAL_FIGURES, OPTIONAL_TABLES
from clustrobust.folder.frames import write_frame
from clustrobust.folder.layout import Layout
from clustrobust.folder.publishing import withdraw_others
from clustrobust.study.worker import serve
from clustrobust.tables.gather import gather
from clustrobust.tables.provenance import write_provenance, write_usage
from clustrobust.tables.statuses import Statuses


def main(
    results: Path,
    study: dict[str, Any],
    tables: list[str],
    readings: dict[str, str],
    config: dict[str, Any],
    sources: list[str],
) -> None:
    layout = Layout(results)
    statuses = Statuses(layout)
    frames = gather(statuses, **study)
    # What an earlier config or another target left would now be out of date.
    for file in layout.tables(OPTIONAL_TABLES) + layout.figures(OPTIONAL_FIGURES):
        file.unlink(missing_ok=True)
    withdraw_others(
        layout, frames["datasets"]["dataset"].tolist(), frames["algorithms"]["algorithm"].tolist(), readings
    )
    for name in tables:
        write_frame(layout.table(name), frames[name])
    write_provenance(layout.provenance, config, sources)
    write_usage(layout, statuses.seen)


serve(main)
