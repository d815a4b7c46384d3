"""The files that the jobs of `choose` share: which algorithms have a result, and a table for each level."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from clustrobust.errors import ClustrobustError
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import LEVELS, key
from clustrobust.store.status import Status

Unscored = list[tuple[str, str, str]]  # an algorithm, its status and the reason


# Which of the algorithms have a result. The others' failures stop nothing, unless none has one.


def with_results(folder: Path, algorithms: Sequence[str]) -> tuple[dict[str, Status], Unscored]:
    statuses = {name: Status.load(folder / f"{key(name)}.json") for name in algorithms}
    return {name: status for name, status in statuses.items() if status.ok}, without_results(statuses)


def without_results(statuses: Mapping[str, Status]) -> Unscored:
    """It raises if that is all of them, giving each reason once, and without an algorithm's name if all share it."""
    unscored = [(name, status.status, status.reason) for name, status in statuses.items() if not status.ok]
    if len(unscored) < len(statuses):
        return unscored
    first_with = {reason: name for name, _, reason in reversed(unscored)}
    if len(first_with) == 1 < len(unscored):
        raise ClustrobustError(*first_with)
    reasons = (f"{name}: {reason}" for reason, name in first_with.items())
    raise ClustrobustError(" ".join(["No algorithm has a result.", *reasons]))


# Writing a table for each level of an answer.


def write_by_level(folder: Path, name: str, tables: Mapping[str, pd.DataFrame]) -> None:
    for level, within in LEVELS.items():
        path = emptied(folder / within / name)
        if level in tables:
            write_frame(path, tables[level])


def emptied(path: Path) -> Path:
    """Snakemake wants every output of a rule, also one that the answer lacks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"")
    return path
