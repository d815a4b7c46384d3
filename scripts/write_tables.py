"""Writes the study's tables."""

from typing import Any

from clustrobust.report.catalogue import COLUMNS, write_table
from clustrobust.report.provenance import write_provenance, write_usage
from clustrobust.report.tables import gather
from clustrobust.study.layout import Layout
from clustrobust.study.worker import Work, serve


def write_tables(work: Work) -> dict[str, Any]:
    layout, params = Layout(work.path("results")), work.params
    tables = gather(
        work.status,
        params["datasets"],
        params["algorithms"],
        seed=params["seed"],
        baseline=params["baseline"],
        scanned=(params["graph"]["scan_from"], params["graph"]["scan_to"]),
    )
    for name in COLUMNS:
        if name in params["tables"]:
            write_table(layout, name, tables[name])
        else:
            # What an earlier config or another target left would now be out of date.
            for file in [layout.table(name), *layout.root.glob(f"figures/{name}.*")]:
                file.unlink(missing_ok=True)
    write_provenance(layout, work.context["config"])
    write_usage(layout, {job: work.status(job) for job in work.upstream})
    return {}


serve(write_tables)
