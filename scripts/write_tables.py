"""Writes the study's tables."""

from pathlib import Path
from typing import Any

from clustrobust.folder.frames import write_frame
from clustrobust.folder.layout import Layout
from clustrobust.folder.status import Facts
from clustrobust.study.worker import serve
from clustrobust.tables.gather import gather
from clustrobust.tables.provenance import write_provenance, write_usage
from clustrobust.tables.statuses import Statuses


def main(results: Path, study: dict[str, Any], names: list[str], run: dict[str, Any], provenance: Path) -> Facts:
    layout = Layout(results)
    statuses = Statuses(layout)
    frames = gather(statuses, **study)
    for name in names:
        write_frame(layout.table(name), frames[name])
    write_provenance(provenance, statuses.seen.values(), **run)
    write_usage(layout, statuses.seen)
    # The target `review` adds tables, but Snakemake tells the targets only after a rule's outputs are settled.
    return {"also_wrote": list(map(str, layout.tables(names)))}


serve(main)
