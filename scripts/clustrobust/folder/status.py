"""How a job ended. Every job leaves a status, so that its failure blocks nothing else."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustrobust.files import checksum, read_json, write_json

FAILURES = ("failed", "timeout", "too_large")
Facts = dict[str, Any]


@dataclass(frozen=True)
class Status:
    status: str  # ok, skipped, or one of FAILURES
    reason: str = ""
    facts: Facts = field(default_factory=dict)  # what the step found
    fingerprint: str = ""  # of the settings and code that it ran with
    usage: dict[str, Any] = field(default_factory=dict)  # time and memory, which differ from run to run
    files: dict[str, str | None] = field(default_factory=dict)  # what it read and wrote; see `checksums`

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path | str) -> "Status":
        return cls(**read_json(Path(path)))

    @classmethod
    def find(cls, path: Path | str) -> "Status | None":
        """None if the job has not run, or its file is damaged."""
        try:
            return cls.load(path)
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def files_are_unchanged(self, own_path: Path) -> bool:
        return all(checksum(_lexical(own_path.parent / name)) == sha256 for name, sha256 in self.files.items())


def checksums(files: Iterable[Path], status_path: Path) -> dict[str, str | None]:
    """Each file's SHA-256, under its path from the status, so that the results folder can be moved."""
    return {os.path.relpath(file, status_path.parent): checksum(file) for file in files}


def _lexical(path: Path) -> Path:
    """Undoes `relpath`, which does not follow links either."""
    return Path(os.path.normpath(path))
