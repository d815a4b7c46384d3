"""The warnings, and the lists of what was left out, that are collected while a file is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class LeftOut(NamedTuple):
    what: str  # "columns", "rows" or "samples"
    names: list[str]
    reason: str  # completes "left out ..."
    remedy: str  # blank unless leaving them out was a guess

    def listed(self) -> str:
        return listing(list(dict.fromkeys(self.names)), 12)

    def __str__(self) -> str:
        return f"{self.what.capitalize()} left out {self.reason}: {self.listed()}. {self.remedy}".strip()


@dataclass
class Notes:
    warnings: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def leave_out(self, what: str, names: Sequence[str], reason: str, remedy: str = "") -> None:
        """Record what was left out. Give a `remedy` if that was a guess, which makes it a warning too."""
        if names:
            self.left_out.append(LeftOut(what, list(names), reason, remedy))
            if remedy:
                self.warn(str(self.left_out[-1]))


def listing(names: Sequence[str], limit: int = 6) -> str:
    """The first few names, quoted, for a message."""
    shown = ", ".join(repr(name[:40]) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"
