"""Formats numbers, lists and names for the figures and the report page."""

import re
from collections.abc import Iterable

import pandas as pd

from clustrobust._utils.text import counted

BLANK, CROSS = "\N{EN DASH}", "\N{MULTIPLICATION SIGN}"
STATUS = {"failed": "failed", "timeout": "timed out", "too_large": "too large", "skipped": "skipped"}


def decimal(value: float | None, places: int = 2, sign: str = "") -> str:
    return BLANK if pd.isna(value) else f"{value:{sign}z.{places}f}".replace("-", "\N{MINUS SIGN}")


def whole(value: float | None) -> str:
    return BLANK if pd.isna(value) else f"{value:,.0f}"


def share(count: int, total: int, noun: str) -> str:
    """Such as "24 datasets", or "22 of 24 datasets" when some are missing."""
    return counted(total, noun) if count == total else f"{count:,} of {counted(total, noun)}"


def span(values: Iterable[float]) -> str:
    """Such as "1,000", or "300 to 1,000" when the whole numbers differ."""
    distinct = set(filter(pd.notna, values))
    if not distinct:
        return BLANK
    if len(distinct) == 1:
        return whole(min(distinct))
    return f"{whole(min(distinct))} to {whole(max(distinct))}"


def failures(statuses: Iterable[str]) -> str:
    """Such as "failed, timed out"; empty if every status is "ok"."""
    return ", ".join(sorted({STATUS.get(status, status) for status in statuses} - {"ok"}))


def fields_of(run: str) -> dict[str, str]:
    """The settings in a run's name, such as "power=6,deep_split=2". A value may itself contain commas."""
    fields = [field.partition("=") for field in re.split(r",(?=[\w.-]+=)", run)]
    return {name: value for name, _, value in fields} if "=" in run else {"run": run}
