"""What the user asks of the answer, and the candidates that this leaves. None of it changes the verdict."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from clustrobust.errors import InputError
from clustrobust.schema import unknown

if TYPE_CHECKING:  # the workflow checks the wishes before it plans, and has no pandas then
    import pandas as pd

LEAST_SIZE = 5  # of a gene module


@dataclass(frozen=True)
class Wishes:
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


def allowed(table: "pd.DataFrame", wishes: Wishes) -> "pd.DataFrame":
    return table[table["clusters"].between(wishes.min_modules, wishes.max_modules)]


def wanted(table: "pd.DataFrame", wishes: Wishes) -> "pd.DataFrame":
    """The rows of the candidates' table that may be chosen."""
    if not wishes.take:
        return allowed(table, wishes)
    named = table[(table["candidate"] == wishes.take) | (table["algorithm"] == wishes.take)]
    if named.empty:
        same = table[[wishes.take.startswith(f"{name}:") for name in table["algorithm"]]].sort_index()
        known = same["candidate"] if len(same) else table.sort_index()["algorithm"].unique()
        raise InputError(f"--take: {unknown('candidate', wishes.take, list(known))}")
    return allowed(named, wishes)
