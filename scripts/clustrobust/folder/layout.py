"""Where each file of a study lives under its results folder."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SHUFFLED = ".shuffled"  # ends the key of the baseline's copy of a dataset


def key(name: str) -> str:
    """A name reduced to characters that are safe in Snakemake's wildcards and a scheduler's commands."""
    plain = re.sub("[^A-Za-z0-9_-]+", "_", name).lstrip("-")[:60]
    return name if plain == name else f"{plain}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Layout:
    """Results carry users' names as they are. Working files go by `key`."""

    root: Path

    def table(self, name: str) -> Path:
        return self.root / "tables" / f"{name}.tsv"

    def tables(self, names: Iterable[str]) -> list[Path]:
        return [self.table(name) for name in names]

    def figures(self, names: Iterable[str], suffixes: Sequence[str] = ("png", "pdf", "tsv")) -> list[Path]:
        return [self.root / "figures" / f"{name}.{suffix}" for name in names for suffix in suffixes]

    def memberships(self, dataset: str, algorithm: str) -> Path:
        return self.root / "memberships" / dataset / f"{algorithm}.tsv.gz"

    def items(self, dataset: str, algorithm: str) -> Path:
        return self.root / "items" / dataset / f"{algorithm}.tsv.gz"

    def expression(self, dataset: str) -> Path:
        return self.work / key(dataset) / "expression.npz"

    def status(self, step: str, dataset_key: str, algorithm_key: str | None = None) -> Path:
        return self.work / dataset_key / (f"{step}/{algorithm_key}.json" if algorithm_key else f"{step}.json")

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def stop_file(self) -> Path:
        """Why the latest run stopped."""
        return self.work / "stopped.message.txt"

    @property
    def unreachable_file(self) -> Path:
        """Left by the first download that cannot reach GEO, so that the rest of the run does not wait for it too."""
        return self.work / "unreachable.message.txt"
