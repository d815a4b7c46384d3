"""Writes a study's provenance (versions, config and inputs), and the time and memory that its jobs used."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust import __version__
from clustrobust.files import write_json
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import Layout
from clustrobust.store.status import Status

USAGE = ("threads", "seconds", "cpu_seconds", "peak_mb", "declared_mb")


def write_provenance(
    path: Path, jobs: Iterable[Status], config: Mapping[str, Any], sources: Sequence[str], snakemake: str
) -> None:
    """List every version of a package that some job used. The config's relative paths start from `directory`."""
    used = defaultdict(set)
    for package, version in (entry for job in jobs for entry in job.versions.items()):
        used[package].add(version)
    versions = {"clustrobust": __version__, "snakemake": snakemake}
    versions |= {package: ", ".join(sorted(found)) for package, found in used.items()}
    kept = {key: value for key, value in config.items() if key != "retry_failed"}
    write_json(
        path,
        {
            "versions": versions,
            "config": kept,
            "seed": config["seed"],
            "directory": str(Path.cwd()),
            "sources": list(sources),
        },
    )


def write_usage(layout: Layout, statuses: Mapping[str, Status]) -> None:
    """The file goes with the logs and not the tables, because it differs from run to run."""
    rows = [{"job": job, "status": status.status, **status.usage} for job, status in statuses.items()]
    write_frame(layout.logs / "jobs.tsv", pd.DataFrame(rows, columns=["job", "status", *USAGE], dtype=object))
