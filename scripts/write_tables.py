"""Writes the study's tables."""

from pathlib import Path
from typing import Any

from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import Layout
from clustrobust.study.worker import Metadata, serve
from clustrobust.tables.gather import Statuses, gather
from clustrobust.tables.provenance import write_provenance, write_usage


def main(results: Path, study: dict[str, Any], names: list[str], run: dict[str, Any], provenance: Path) -> Metadata:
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
