"""Shell-style patterns that pick columns or rows by name, and the patterns to suggest for a given choice."""

import fnmatch
import glob
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from clustrobust.errors import InputError
from clustrobust.io.notes import listing

_NOT = "!"
_SEPARATOR = re.compile(r"(?<!\[)\||\|(?!\])")  # in a cell of a sheet, where [|] is the character itself
_BLANK = '""'


class Patterns:
    """What the user gave for one option. A pattern that starts with ! excludes what it matches."""

    def __init__(self, given: str | Iterable[str] | None = None) -> None:
        self.given = [given] if isinstance(given, str) else list(given or ())
        self.wanted = [pattern for pattern in self.given if not pattern.startswith(_NOT)]
        self._wanted = _compile(self.wanted)
        self._excepted = _compile(pattern[1:] for pattern in self.given if pattern.startswith(_NOT))

    def picks(self, name: str) -> bool:
        return bool(self._wanted.match(name)) and not self.excepts(name)

    def excepts(self, name: str) -> bool:
        return bool(self._excepted.match(name))

    def allows(self, name: str) -> bool:
        """Like `picks`, but if there are only exclusions, every other name is allowed."""
        return self.picks(name) if self.wanted else not self.excepts(name)

    def unmatched(self, names: Collection[str]) -> list[str]:
        """The patterns that match none of the names."""
        return [pattern for pattern in self.given if not any(map(_compile([pattern.removeprefix(_NOT)]).match, names))]

    def require_matches(self, flag: str, names: Sequence[str], among: str, place: str = "") -> None:
        if unmatched := self.unmatched(names):
            raise InputError(
                f"{place}{flags(flag, unmatched[:1])} matches none of the {among}: {listing(names, 12)}. "
                "A pattern must match the whole name and is case-sensitive. Use * to stand for any text."
            )


def _compile(patterns: Iterable[str]) -> re.Pattern[str]:
    """A pattern also matches its own literal text, so that a name with brackets needs no escaping."""
    parts = [rf"{fnmatch.translate(pattern)}|{re.escape(pattern)}\Z" for pattern in patterns]
    return re.compile("|".join(parts) or "(?!)")


def flags(flag: str, values: Iterable[str]) -> str:
    """The flag with each value, quoted so that it can be pasted into a shell."""
    return " ".join(f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}" for value in values)


def literally(name: str) -> str:
    """A pattern that matches this name."""
    if name.startswith(_NOT):
        return f"[#!]{glob.escape(name[1:])}"  # ! cannot come first, even in brackets
    if "*" in name or "?" in name:
        return glob.escape(name)
    return name


def excepting(names: Iterable[str]) -> list[str]:
    """Patterns that exclude these names."""
    return [_NOT + literally(name) for name in dict.fromkeys(names)]


def patterns_for(chosen: Sequence[str], others: Sequence[str]) -> list[str]:
    """A few patterns that pick the chosen names and none of the others."""
    by_exception = ["*", *(_NOT + pattern for pattern in _covering_patterns(others, chosen))]
    return min(_covering_patterns(chosen, others), by_exception, key=len)


def _covering_patterns(names: Sequence[str], others: Sequence[str]) -> list[str]:
    if not names:
        return []
    if whole := _common_pattern(names, others):
        return [whole]
    series = defaultdict(list)
    for name in dict.fromkeys(names):
        series[re.sub(r"\d+", "0", name)].append(name)
    patterns = []
    for members in series.values():
        if common := _common_pattern(members, others):
            patterns.append(common)
        else:
            patterns.extend(map(literally, members))
    return patterns


def _common_pattern(names: Sequence[str], others: Sequence[str]) -> str | None:
    if len(set(names)) == 1:
        return literally(names[0])
    start = _common_start(names)
    end = _common_start([name[len(start) :][::-1] for name in names])[::-1]
    # Whole words read best, and suit the next file of the same kind.
    words = re.sub(r"[^\W_]+$", "", start), re.sub(r"^[^\W_]+", "", end)
    shapes = [(words[0], "*", ""), ("", "*", words[1]), (start, "*", end), (start, "[0-9]*", end)]
    lengths = {len(name) - len(start) - len(end) for name in names}
    if len(lengths) == 1:
        shapes.append((start, "?" * lengths.pop(), end))
    for before, middle, after in shapes:
        pattern = glob.escape(before) + middle + glob.escape(after)
        matches = _compile([pattern]).match
        if pattern != "*" and all(map(matches, names)) and not any(map(matches, others)):
            return pattern
    return None


def _common_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts), max(texts), strict=False)
    return "".join(letter for letter, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def to_cell(values: Iterable[str]) -> str:
    """Several values as one cell of the dataset sheet. `from_cell` reverses it."""
    return "|".join(_SEPARATOR.sub("[|]", value) or _BLANK for value in values)


def from_cell(cell: str) -> list[str]:
    values = filter(None, map(str.strip, _SEPARATOR.split(cell)))
    return ["" if value == _BLANK else value.replace("[|]", "|") for value in values]
