"""Which of the algorithms' jobs have a result. The others' failures stop nothing, unless none has one."""

from collections.abc import Sequence
from pathlib import Path

from clustrobust.errors import ClustrobustError
from clustrobust.folder.layout import key
from clustrobust.folder.status import Status

Unscored = list[tuple[str, str, str]]  # an algorithm, its status and the reason


def with_results(folder: Path, algorithms: Sequence[str]) -> tuple[dict[str, Status], Unscored]:
    statuses = {name: Status.load(folder / f"{key(name)}.json") for name in algorithms}
    unscored = [(name, own.status, own.reason) for name, own in statuses.items() if not own.ok]
    if len(unscored) == len(statuses):
        raise no_result({name: reason for name, _, reason in unscored})
    return {name: own for name, own in statuses.items() if own.ok}, unscored


def no_result(reasons: dict[str, str]) -> ClustrobustError:
    """Each reason is given once, and without an algorithm's name if all share it."""
    first_with = {reason: name for name, reason in reversed(reasons.items())}
    if len(first_with) == 1 < len(reasons):
        return ClustrobustError(*first_with)
    return ClustrobustError(
        " ".join(["No algorithm has a result.", *(f"{first_with[own]}: {own}" for own in first_with)])
    )
