"""The files that the jobs of `choose` share: each algorithm's status, and a table for each level."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from clustrobust.errors import ClustrobustError
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import LEVELS, key
from clustrobust.store.status import Status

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


def write_by_level(
    folder: Path, name: str, tables: Mapping[str, pd.DataFrame], levels: Mapping[str, str] = LEVELS
) -> None:
    """Write each level's table to its subfolder. A level with no table gets an empty file."""
    for level, subfolder in levels.items():
        path = write_empty(folder / subfolder / name)
        if level in tables:
            write_frame(path, tables[level])


def write_empty(path: Path) -> Path:
    """Snakemake requires every output of a rule to exist, even one that this answer does not have."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    return path
