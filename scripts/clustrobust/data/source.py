"""An expression matrix as its file has it, before any transform."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clustrobust.arrays import Floats


@dataclass(frozen=True, eq=False)
class Source:
    items: list[str]
    symbols: list[str]  # one per item; blank where the file has none
    samples: list[str]
    matrix: Floats  # items x samples, NaN for a gap
    is_table: bool = True  # a user's table rather than a file from GEO
    value_type: str = ""  # as a GEO DataSet declares it
    organism: str = ""
    warnings: list[str] = field(default_factory=list)


def listing(names: Sequence[str], limit: int = 6) -> str:
    """The first few names, quoted, for a message."""
    shown = ", ".join(repr(name[:40]) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
