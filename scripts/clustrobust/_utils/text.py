"""Counts, lists and aligned tables for messages."""

import re
from collections.abc import Iterable, Sequence


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def by_cause(failures: Iterable[tuple[str, str]], separator: str = ": ") -> list[str]:
    """An indented line for each cause, after the first of the names that share it."""
    names: dict[str, list[str]] = {}
    for name, cause in failures:
        names.setdefault(cause, []).append(name)
    return [
        f"  {first}{f' and {len(others)} more' if others else ''}{separator}{cause}"
        for cause, (first, *others) in names.items()
    ]


def counted(count: int, noun: str) -> str:
    """Such as "1 gene" or "2,000 genes"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts "day 2" before "day 10"."""
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"(\d+)", name))]


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def was_or_were(count: int) -> str:
    return "was" if count == 1 else "were"


def has_or_have(count: int) -> str:
    return "has" if count == 1 else "have"


def as_flag(option: str) -> str:
    """Such as "--min-size", for "min_size"."""
    return f"--{option.replace('_', '-')}"
