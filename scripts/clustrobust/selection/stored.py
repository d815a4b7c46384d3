"""What the steps of `choose` hand on: each algorithm's status, and each step's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from clustrobust.errors import ClustrobustError
from clustrobust.store.dataframes import read_frame, write_frame
from clustrobust.store.layout import GENE_LEVELS, STEPS, key
from clustrobust.store.status import Metadata, Status

Unscored = list[tuple[str, str, str]]  # each algorithm that has no result, its status and the reason


def load_statuses(folder: Path, algorithms: Sequence[str]) -> tuple[dict[str, Status], Unscored]:
    """The statuses of the algorithms that have a result, and the list of those that have none."""
    statuses = {name: Status.load(folder / f"{key(name)}.json") for name in algorithms}
    return {name: status for name, status in statuses.items() if status.ok}, unscored_algorithms(statuses)


def unscored_algorithms(statuses: Mapping[str, Status]) -> Unscored:
    """The algorithms that have no result. If that is all of them, raise an error that gives each reason once."""
    unscored = [(name, status.status, status.reason) for name, status in statuses.items() if not status.ok]
    if len(unscored) < len(statuses):
        return unscored
    first_with_reason = {reason: name for name, _, reason in reversed(unscored)}
    if len(unscored) > 1 and len(first_with_reason) == 1:  # the reason is not about any one algorithm
        raise ClustrobustError(*first_with_reason)
    reasons = (f"{name}: {reason}" for reason, name in first_with_reason.items())
    raise ClustrobustError(" ".join(["No algorithm has a result.", *reasons]))


class Output(NamedTuple):
    """What one step found."""

    tables: dict[str, dict[str, pd.DataFrame]]  # by the name of the file, and then by level
    metadata: Metadata  # `lines` are its part of the summary

    def write(self, step: str, folder: Path) -> Metadata:
        """Write the tables, and return the metadata."""
        write_empty(step, folder)
        for name, by_level in self.tables.items():
            for level, table in by_level.items():
                write_frame(folder / GENE_LEVELS[level] / f"{name}.tsv", table)
        return self.metadata


def write_empty(step: str, folder: Path) -> None:
    """Snakemake requires every output of a rule to exist, even one that this answer does not have."""
    for path in STEPS[step].files(folder):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")


def read_tables(folder: Path, names: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Those of the named tables that their steps have not left empty."""
    files = {name: folder / f"{name}.tsv" for name in names}
    return {name: read_frame(file) for name, file in files.items() if file.stat().st_size}
