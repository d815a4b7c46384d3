"""The user's constraints on what `choose` picks, and which options apply to genes, samples and cells."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from clustrobust._utils.schema import load_schema, unknown
from clustrobust._utils.text import listed
from clustrobust.errors import InputError

if TYPE_CHECKING:  # the workflow checks the constraints before it plans, and has no pandas then
    import pandas as pd

MIN_MODULE_SIZE = load_schema("config")["properties"]["choose"]["properties"]["min_size"]["minimum"]  # genes

APPLIES_TO = {
    **dict.fromkeys(("gene_sets", "condition", "threshold", "min_size", "max_size"), ("genes",)),
    **dict.fromkeys(("labels", "within"), ("samples", "cells")),
    "survival": ("samples",),
    **dict.fromkeys(("layer", "embedding"), ("cells",)),
}


CONSTRAINTS = ("take", "min_modules", "max_modules", "min_size", "max_size")


@dataclass(frozen=True)
class Constraints:
    """They restrict which candidates may be picked, and never change the verdict."""

    take: str | None = None  # "algorithm:run", or an algorithm alone
    min_modules: int = 1
    max_modules: float = math.inf
    min_size: int = MIN_MODULE_SIZE
    max_size: float = math.inf

    def __post_init__(self) -> None:
        ranges = {"modules": (self.min_modules, self.max_modules), "size": (self.min_size, self.max_size)}
        for kind, (least, most) in ranges.items():
            if least > most:
                raise InputError(f"--min-{kind} ({least}) is above --max-{kind} ({most}). Change one of them.")

    @property
    def given(self) -> dict[str, Any]:
        """Those that differ from their defaults."""
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) != field.default}

    @property
    def on_candidates(self) -> "Constraints":
        """Those that a candidate of genes must meet itself. Its consensus may have fewer modules than it has."""
        return self if self.take else replace(self, max_modules=math.inf)


def within_limits(candidates: "pd.DataFrame", constraints: Constraints) -> "pd.DataFrame":
    """The candidates whose number of clusters is within the limits."""
    return candidates[candidates["clusters"].between(constraints.min_modules, constraints.max_modules)]


def eligible(candidates: "pd.DataFrame", constraints: Constraints) -> "pd.DataFrame":
    """The candidates that may be chosen: those within the limits that `take` names, if it is given."""
    take = constraints.take
    if not take:
        return within_limits(candidates, constraints)
    named = candidates[(candidates["candidate"] == take) | (candidates["algorithm"] == take)]
    if named.empty:
        in_order = candidates.sort_index()
        same_algorithm = in_order[[take.startswith(f"{name}:") for name in in_order["algorithm"]]]
        choices = same_algorithm["candidate"] if len(same_algorithm) else in_order["algorithm"].unique()
        raise InputError(f"--take: {unknown('candidate', take, list(choices))}")
    return within_limits(named, constraints)


def inapplicable_options(items: str, options: Iterable[str]) -> list[str]:
    """Those of the options that do not apply when `items` are clustered."""
    return [name for name in options if name in APPLIES_TO and items not in APPLIES_TO[name]]


def refuse_inapplicable(items: str, options: Iterable[str], spelt: Callable[[str], str] = str) -> None:
    """Raise if an option does not apply to `items`. `spelt` gives an option's name as the user wrote it."""
    inapplicable = inapplicable_options(items, options)
    if not inapplicable:
        return
    name = inapplicable[0]
    problem = f"{spelt(name)} applies to {listed(APPLIES_TO[name])}"
    if name == "labels":
        raise InputError(f"{problem}. For {items}, use {spelt('sample_table')}.")
    raise InputError(f"{problem}, but {items} are being clustered. Leave it out.")


def survival_columns(given: Any) -> list[str]:
    """The headings of the time and the event, from a pair or from "TIME,EVENT"."""
    columns = [name.strip() for name in given.split(",")] if isinstance(given, str) else given
    is_pair = isinstance(columns, list | tuple) and all(isinstance(name, str) and name for name in columns)
    if not is_pair or len(set(columns)) != 2 or len(columns) != 2:
        raise InputError("--survival needs the names of two columns, the time and then the event, such as months,dead.")
    return list(columns)


def require_cells_as_items(items: str) -> None:
    """Raise unless `items` is "cells". Call it for data that are single cells."""
    if items != "cells":
        raise InputError(
            f"These data are single cells, so give --items cells and not --items {items}. For bulk data in an h5ad "
            'file, save a table with genes in rows: adata.to_df().T.to_csv("table.csv").'
        )
