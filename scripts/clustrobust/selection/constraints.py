"""What the user asks of `choose`: what is clustered, which options apply to it, and constraints on the answer."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from clustrobust._utils.schema import unknown
from clustrobust.errors import InputError

APPLIES_TO = {
    **dict.fromkeys(("gene_sets", "condition", "threshold", "min_size", "max_size"), ("genes",)),
    **dict.fromkeys(("labels", "batch"), ("samples", "cells")),
    **dict.fromkeys(("layer", "embedding"), ("cells",)),
}

if TYPE_CHECKING:  # the workflow checks the wishes before it plans, and has no pandas then
    import pandas as pd

LEAST_SIZE = 5  # of a gene module


# What can be clustered, and the options that apply to only some of it.


def idle_options(items: str, options: Iterable[str]) -> list[str]:
    return [name for name in options if items not in APPLIES_TO.get(name, [items])]


def refuse_idle(items: str, options: Iterable[str], spelt: Callable[[str], str] = str) -> None:
    """`spelt` gives an option's name as the user wrote it."""
    for name in idle_options(items, options):
        instead = f", or use {spelt('sample_table')}" if name in ("labels", "batch") else ""
        raise InputError(
            f"{spelt(name)} is for {' and '.join(APPLIES_TO[name])}, and not for {items}. Leave it out{instead}."
        )


def refuse_cells(items: str) -> None:
    """For data that are single cells."""
    if items != "cells":
        raise InputError(
            f"These data are single cells, so give --items cells and not --items {items}. For bulk data in an h5ad "
            'file, save a table with genes in rows: adata.to_df().T.to_csv("table.csv").'
        )


# What the user asks of the answer, and the candidates that this leaves. None of it changes the verdict.


@dataclass(frozen=True)
class Constraints:
    take: str | None = None  # "algorithm:run", or an algorithm alone
    min_modules: int = 1
    max_modules: float = math.inf
    min_size: int = LEAST_SIZE
    max_size: float = math.inf

    def __post_init__(self) -> None:
        ranges = {"modules": (self.min_modules, self.max_modules), "size": (self.min_size, self.max_size)}
        for kind, (least, most) in ranges.items():
            if least > most:
                raise InputError(f"--min-{kind} ({least}) is above --max-{kind} ({most}). Change one of them.")


def allowed(table: "pd.DataFrame", constraints: Constraints) -> "pd.DataFrame":
    return table[table["clusters"].between(constraints.min_modules, constraints.max_modules)]


def wanted(table: "pd.DataFrame", constraints: Constraints) -> "pd.DataFrame":
    """The rows of the candidates' table that may be chosen."""
    if not constraints.take:
        return allowed(table, constraints)
    named = table[(table["candidate"] == constraints.take) | (table["algorithm"] == constraints.take)]
    if named.empty:
        same = table[[constraints.take.startswith(f"{name}:") for name in table["algorithm"]]].sort_index()
        known = same["candidate"] if len(same) else table.sort_index()["algorithm"].unique()
        raise InputError(f"--take: {unknown('candidate', constraints.take, list(known))}")
    return allowed(named, constraints)
