"""Each sample's follow-up time and event, from two columns of a sample table."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from clustrobust.errors import InputError
from clustrobust.io.labels.values import plain_label
from clustrobust.io.sample_table import Label, Named, Traits, columns_named, is_blank
from clustrobust.io.spreadsheet_cells import is_number, plain_number

_EVENTS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "event", "dead", "death", "died", "deceased"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "censored", "alive", "living"), False),
}
_CODED = re.compile(r"([01]):.*")  # as cBioPortal's 1:DECEASED
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class FollowUp(NamedTuple):
    columns: list[str]  # the headings of the time and the event
    times: list[float]  # for each sample; NaN if its time or its event is missing
    events: list[bool]


def follow_up(headings: Sequence[str], samples: Sequence[str], traits: Traits, tables: Sequence[Named]) -> FollowUp:
    """The `headings` of the time and the event are sought in the `tables` and among the data's `traits`."""
    time, event = (columns_named("--survival", name, samples, traits, tables)[0] for name in headings)
    if "censor" in event.name.lower() and not {"censored", "event"} & {cell.lower() for cell in event.cells}:
        raise InputError(
            f"--survival: in a column headed {event.name!r}, 1 may mean either censored or not. Give a column headed "
            "`event`, with 1 for the event and 0 for a censored time."
        )
    _refuse_thousands(time)
    times = [_time(time, sample, cell) for sample, cell in zip(samples, time.cells, strict=True)]
    events = [_event(event, sample, cell) for sample, cell in zip(samples, event.cells, strict=True)]
    times = [math.nan if happened is None else value for value, happened in zip(times, events, strict=True)]
    if all(map(math.isnan, times)):
        raise InputError(f"--survival: no sample has a value in both {time.name!r} and {event.name!r}.")
    return FollowUp([time.name, event.name], times, list(map(bool, events)))


def _refuse_thousands(column: Label) -> None:
    """Among whole numbers of days, 1,234 and 1.234 may have a separator of thousands."""
    numbers = list(filter(is_number, column.cells))
    others = [cell for cell in numbers if not cell.isdecimal()]
    if others and 10 * len(others) < 9 * len(numbers) and all(map(_THOUSANDS.fullmatch, others)):
        raise InputError(
            f"--survival: in {column.name!r}, {others[0]} may be a fraction or a number of thousands. Save the times "
            "without a separator of thousands, or with another number of decimals."
        )


def _time(column: Label, sample: str, cell: str) -> float:
    if is_blank(cell):
        return math.nan
    if not (is_number(cell) and 0 <= plain_number(cell) < math.inf):
        raise InputError(
            f"--survival: {column.name!r} is {cell!r} for sample {sample!r}, which is not a time. Give the column of "
            "times first, with numbers from 0 and no unit."
        )
    return plain_number(cell)


def _event(column: Label, sample: str, cell: str) -> bool | None:
    if is_blank(cell):
        return None
    word = _CODED.sub(r"\1", plain_label(cell)).lower()
    if word not in _EVENTS:
        raise InputError(
            f"--survival: {column.name!r} is {cell!r} for sample {sample!r}. Write 1 for the event, such as death, "
            "and 0 for a censored time."
        )
    return _EVENTS[word]
