"""Membership and item files, which exist under the user's own names only for sweeps that have a result."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product

from clustrobust.files import atomic, checksum
from clustrobust.folder.layout import Layout, has_braces, key
from clustrobust.folder.ownership import owned_paths
from clustrobust.folder.records import MADE_BY, flaw_of_copy, working_files
from clustrobust.folder.repair import set_aside
from clustrobust.folder.status import Status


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


def withdraw_others(
    layout: Layout, datasets: Sequence[str], algorithms: Sequence[str], readings: Mapping[str, str]
) -> None:
    """Remove the files of sweeps that have left the study, and of readings that are out of date.

    `readings` has the fingerprint of each one's sweep. A file whose working copy is gone is moved aside instead.
    """
    owned = owned_paths(layout)
    for kind in MADE_BY:
        for dataset, algorithm in layout.published_sweeps(kind):
            file = layout.published(kind, dataset, algorithm)
            if file not in owned or (dataset in datasets and algorithm in algorithms):
                continue
            swept = Status.find(layout.status("sweep", key(dataset), key(algorithm)))
            is_reading = dataset in datasets and swept and swept.fingerprint == readings.get(algorithm)
            if is_reading and not flaw_of_copy(layout, kind, dataset, algorithm):
                continue
            if checksum(file) == checksum(working_files(layout, kind, dataset, algorithm)[0]):
                file.unlink()
            else:
                set_aside(layout, file)
            with suppress(OSError):
                file.parent.rmdir()
