"""Numbers and lists as the figures and the page write them."""

from collections.abc import Iterable
from statistics import fmean

BLANK = "\N{EN DASH}"
STATUS = {"failed": "failed", "timeout": "timed out", "too_large": "too large", "skipped": "skipped"}


def decimal(value: float | None, places: int = 2, sign: str = "") -> str:
    return BLANK if value is None else f"{value:{sign}z.{places}f}".replace("-", "\N{MINUS SIGN}")


def whole(value: float | None) -> str:
    return BLANK if value is None else f"{value:,.0f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(count: int, total: int, noun: str) -> str:
    """Such as "24 datasets", or "22 of 24 datasets" when some are missing."""
    return counted(total, noun) if count == total else f"{count:,} of {counted(total, noun)}"


def span(values: Iterable[float | None]) -> str:
    """Such as "1,000", or "300 to 1,000" when the whole numbers differ."""
    known = sorted({value for value in values if value is not None})
    return " to ".join(whole(value) for value in known[:1] + known[1:][-1:]) or BLANK


def listed(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def parts(cell: str | None) -> list[str]:
    """The warnings, notes or cautions that share one cell."""
    return cell.split(" | ") if cell else []


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
