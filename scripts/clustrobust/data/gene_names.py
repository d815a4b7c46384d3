"""Matching a dataset's genes to those of another file, by id, by symbol or by part of the id."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from clustrobust.data.expression import Expression

_NEARLY_BEST = 0.9  # a simpler naming is preferred if it has this share of the best one's matches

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
    """One way to name a dataset's genes."""

    label: str  # such as "symbol, in any case"
    names: list[list[str]]  # for each usable gene; empty if it has no name of this kind
    spell: Callable[[str], str]  # converts the other file's names to the same case

    def count_matches(self, others: Collection[str]) -> int:
        distinct = {name for gene_names in self.names for name in gene_names}
        return len(distinct.intersection(map(self.spell, others)))


def naming_for(data: Expression, others: Collection[str]) -> Naming:
    """The simplest naming that matches nearly as many of the other file's genes as any naming does."""
    candidates = list(namings(data))
    return candidates[first_near_best([naming.count_matches(others) for naming in candidates])]


def namings(data: Expression) -> Iterator[Naming]:
    """Every way to name the genes, the simplest first."""
    for spell, suffix in ((str, ""), (str.upper, ", in any case")):
        for label, spelling in _SPELLINGS.items():
            names = [list(map(spell, filter(None, spelling(data.items[row], data.symbols[row])))) for row in data.rows]
            yield Naming(label + suffix, names, spell)


def first_near_best(matches: Sequence[int]) -> int:
    """The position of the first count that is nearly the highest."""
    return next(at for at, count in enumerate(matches) if count >= _NEARLY_BEST * max(matches))
