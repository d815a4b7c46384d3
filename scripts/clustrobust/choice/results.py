"""Which of the algorithms have a result. The others' failures stop nothing, unless none has one."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from clustrobust.errors import ClustrobustError
from clustrobust.folder.layout import key
from clustrobust.folder.status import Status

Unscored = list[tuple[str, str, str]]  # an algorithm, its status and the reason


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
