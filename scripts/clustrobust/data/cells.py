"""What a cell's text means: a gap, a number or a word. The Snakefile uses it, so it imports no numpy."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "nil", "missing", "nd", "n.d.", "\\n"}
    | {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "?"}
    | {"#n/a", "#na", "#nv", "#div/0!", "#num!", "#value!", "#null!"}
)
_SPACES = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUS = "\N{MINUS SIGN}"


def _number_pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+)"
    return re.compile(rf"[-+{_MINUS}]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf|infinity)", re.I)


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark
_PLAIN = {
    ".": str.maketrans(_MINUS, "-", "," + _SPACES),
    ",": str.maketrans(_MINUS + ",", "-.", "." + _SPACES),
}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(NUMBER["."].fullmatch(cell) or NUMBER[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def look_alike(labels: Iterable[str]) -> list[str]:
    """Two that differ only in case or a final full stop, if there are such. Letters such as a and A are meant to."""
    spellings = defaultdict(list)
    for label in sorted(label for label in labels if len(label) > 2):
        spellings[label.casefold().rstrip(".")].append(label)
    return next((alike[:2] for alike in spellings.values() if len(alike) > 1), [])


def number(cell: str, mark: str) -> float | None:
    """The cell's value under this decimal mark, thousands separators and all; None if it is no such number."""
    return float(cell.translate(_PLAIN[mark])) if NUMBER[mark].fullmatch(cell) else None


def plain_number(cell: str) -> float:
    """A lone number such as a heading, in which a comma can only be the decimal mark; NaN for anything else."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
