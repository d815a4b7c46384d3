"""How a job ended. Every job leaves a status, so that its failure blocks nothing else."""

import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustrobust.files import checksum, read_json, write_json

FAILURES = ("failed", "timeout", "too_large")
Facts = dict[str, Any]
Checksums = dict[str, str | None]


@dataclass(frozen=True)
class Status:
    status: str  # ok, skipped, or one of FAILURES
    reason: str = ""
    facts: Facts = field(default_factory=dict)  # what the step found
    fingerprint: str = ""  # of the settings and code that it ran with
    usage: dict[str, Any] = field(default_factory=dict)  # time and memory, which differ from run to run
    read: Checksums = field(default_factory=dict)  # see `checksums`; format 1 has neither
    wrote: Checksums = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def save(self, path: Path) -> None:
        content = asdict(self)
        write_json(path, content | {"crc": _crc(content)})

    @classmethod
    def load(cls, path: Path | str) -> "Status":
        content = read_json(Path(path))
        if "wrote" in content and content.pop("crc", None) != _crc(content):
            raise ValueError(f"{path} has changed since it was written")
        return cls(**content)

    @classmethod
    def find(cls, path: Path | str) -> "Status | None":
        """None if the job has not run, or its file is damaged."""
        try:
            return cls.load(path)
        except (OSError, ValueError, TypeError):
            return None

    def files_are_unchanged(self, own_path: Path) -> bool:
        return all(checksum(file) == sha256 for file, sha256 in located(self.read | self.wrote, own_path).items())


def checksums(files: Iterable[Path], status_path: Path) -> Checksums:
    """Each file's SHA-256, under its path from the status, so that the results folder can be moved."""
    return {os.path.relpath(file, status_path.parent): checksum(file) for file in files}


def located(recorded: Checksums, status_path: Path) -> dict[Path, str | None]:
    """Undoes `checksums`, which does not follow links either."""
    return {Path(os.path.normpath(status_path.parent / name)): sha256 for name, sha256 in recorded.items()}


def _crc(content: dict[str, Any]) -> int:
    """No other file vouches for a status, and its facts go straight into the tables."""
    return zlib.crc32(json.dumps(content).encode())
