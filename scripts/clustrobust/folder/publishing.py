"""Membership and item files, which exist under the user's own names only for sweeps that have a result."""

import shutil
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from clustrobust.files import atomic
from clustrobust.folder.layout import Layout, key
from clustrobust.folder.status import Status

MADE_BY = {"memberships": "sweep", "items": "assess"}


def working_files(layout: Layout, kind: str, dataset: str, algorithm: str) -> tuple[Path, Path]:
    """The table as its job left it, which is empty after a failure, and that job's status."""
    status = layout.status(MADE_BY[kind], key(dataset), key(algorithm))
    return status.with_suffix(".tsv.gz"), status


def has_braces(name: str) -> bool:
    """Snakemake would take them for a wildcard, so no rule can be asked for a file of this name."""
    return "{" in name or "}" in name


def list_finished(layout: Layout, datasets: Sequence[str], algorithms: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files to ask Snakemake for, and those with braces, which are copied here; both from the results folder."""
    finished, copied = [], []
    for kind, dataset, algorithm in product(MADE_BY, datasets, algorithms):
        name = f"{kind}/{dataset}/{algorithm}.tsv.gz"
        table, status = working_files(layout, kind, dataset, algorithm)
        if not Status.load(status).ok:
            (layout.root / name).unlink(missing_ok=True)
        elif has_braces(name):
            with atomic(layout.root / name) as scratch:
                shutil.copyfile(table, scratch)
            copied.append(name)
        else:
            finished.append(name)
    return finished, copied
