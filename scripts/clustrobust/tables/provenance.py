"""What a study ran with, and what its jobs cost."""

import platform
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from clustrobust import __version__
from clustrobust.files import write_json
from clustrobust.folder.frames import write_frame
from clustrobust.folder.layout import Layout
from clustrobust.folder.status import Status

PACKAGES = ("snakemake", "numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "graspologic-native")
USAGE = ("threads", "seconds", "cpu_seconds", "peak_mb", "declared_mb")


def write_provenance(path: Path, config: Mapping[str, Any], sources: Sequence[str]) -> None:
    """The config's relative paths start from `directory`."""
    installed = {name: found.version for name in PACKAGES for found in metadata.distributions(name=name)}
    versions = {"clustrobust": __version__, "python": platform.python_version(), **installed}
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
    """Among the logs and not the tables, since it differs from run to run."""
    rows = [{"job": job, "status": status.status, **status.usage} for job, status in statuses.items()]
    write_frame(layout.logs / "jobs.tsv", pd.DataFrame(rows, columns=["job", "status", *USAGE], dtype=object))
