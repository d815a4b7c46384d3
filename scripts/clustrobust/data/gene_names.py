"""The names under which a dataset's genes may appear in another file."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from clustrobust.data.expression import Expression

GOOD_ENOUGH = 0.9  # of the most matches; a plainer spelling is preferred down to this

_VERSION = re.compile(r"(?<=\d)\.\d+$")
_PARTS = re.compile(r"\s*[/|]+\s*")
_SPELLINGS: dict[str, Callable[[str, str], list[str]]] = {
    "id": lambda item, symbol: [item],
    "symbol": lambda item, symbol: [name.strip() for name in symbol.split("///")],
    "id without its version": lambda item, symbol: [_VERSION.sub("", item)],
    "first part of the id": lambda item, symbol: [_VERSION.sub("", _PARTS.split(item)[0])],
    "later parts of the id": lambda item, symbol: _PARTS.split(item)[1:],
}


class Naming(NamedTuple):
    label: str
    names: list[list[str]]  # of each usable item; none if it cannot be spelt this way
    spell: Callable[[str], str]  # what to do to the other file's names

    def distinct(self) -> set[str]:
        return {name for own in self.names for name in own}


def namings(data: Expression) -> Iterator[Naming]:
    """The plainest first."""
    for spell, how in ((str, ""), (str.upper, ", in any case")):
        for label, spelling in _SPELLINGS.items():
            names = [list(map(spell, filter(None, spelling(data.items[row], data.symbols[row])))) for row in data.rows]
            yield Naming(label + how, names, spell)


def plainest(matches: Sequence[int]) -> int:
    """The position of the first count that is nearly the highest."""
    return next(at for at, count in enumerate(matches) if count >= GOOD_ENOUGH * max(matches))


def naming_for(data: Expression, others: Collection[str]) -> Naming:
    options = list(namings(data))
    return options[plainest([len(own.distinct().intersection(map(own.spell, others))) for own in options])]
