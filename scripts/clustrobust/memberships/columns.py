"""Telling the columns that hold runs from those that name or describe the items."""

import re
from collections.abc import Sequence

from clustrobust.errors import InputError
from clustrobust.memberships.cells import cell_labels, is_word

FEW_LABELS = 20  # this many different words may be labels, however few the items

_ITEM_WORDS = re.compile(
    "((item|id|identifier|name|gene|probe|probeset|ref|orf|locus|tag|feature|transcript|protein|sample|cell|barcode|"
    "node|row|index|symbol|entrez|ensembl|accession|systematic|title|description|annotation|note|comment)s?)+"
)
_NAMELESS = re.compile(r"(Unnamed: \d+|X(\.\d+)?|\.\.\.\d+)?")  # with what pandas and R put in place of no name
_REMEDY = "Call it `item` if it holds the ids, or name it by its setting, like `k=5`, if it is a run."


def names_items(name: str) -> bool:
    return _ITEM_WORDS.fullmatch(re.sub(r"[\s_.#-]", "", name.lower())) is not None


def names_setting(name: str) -> bool:
    return re.fullmatch(r"[^=]+=.+", name) is not None


def is_spacer(name: str, cells: Sequence[str]) -> bool:
    return _NAMELESS.fullmatch(name) is not None and not any(map(cell_labels, set(cells)))


def has_many_words(cells: Sequence[str]) -> bool:
    return len(_words(cells)) > max(FEW_LABELS, len(cells) / 2)


def may_be_run(name: str) -> bool:
    """Whether a column's name allows it to hold labels, rather than ids or an annotation."""
    return names_setting(name) or not (names_items(name) or name == "Unnamed: 0")


def refuse_prose(name: str, cells: Sequence[str]) -> None:
    if has_many_words(cells) and not names_setting(name):
        raise InputError(f"column {name!r} has too many different words to be cluster labels; remove it. {_REMEDY}")


def first_is_run(names: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """The first column holds the ids, unless the file was saved without them. It raises rather than guess."""
    name, cells = names[0], columns[0]
    if names_setting(name) or names_items(name):
        return names_setting(name)
    distinct, words = set(cells), _words(cells)
    unique = len(distinct) == len(cells)
    used_as_labels = any(words.intersection(column) for column in columns[1:])
    # run1, run2, run3: but R calls any column V1, V2, V3, the ids included.
    one_of_a_series = any(_stem(name) == _stem(other) for other in names[1:])
    if _NAMELESS.fullmatch(name):
        if unique or (words and not used_as_labels):
            return False
    elif unique:
        if not one_of_a_series or (words and not used_as_labels):
            return False
    elif words and not used_as_labels:
        if len(distinct) > len(cells) / 2 and not one_of_a_series:
            return False
    elif one_of_a_series or (any(cells) and len(distinct) <= len(cells) / 2):
        return True
    raise InputError(f"the first column ({name or 'unnamed'}) could hold either ids or cluster labels. {_REMEDY}")


def _words(cells: Sequence[str]) -> set[str]:
    return set(filter(is_word, set(cells)))


def _stem(name: str) -> str:
    return re.sub(r"[\d.]+", "", name)
