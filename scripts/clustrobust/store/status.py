"""How a job ended. Every job leaves a status, so that its failure blocks nothing else."""

import functools
import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustrobust.files import checksum, read_json, version_of, write_json

FAILURES = ("failed", "timeout", "too_large")
Metadata = dict[str, Any]
Checksums = dict[str, str | None]  # by each file's path from the status, so that the results folder can be moved


@dataclass(frozen=True)
class Status:
    status: str  # ok, skipped, or one of FAILURES
    reason: str = ""
    metadata: Metadata = field(default_factory=dict)  # what the step found; the key "facts" in the file
    fingerprint: str = ""  # of the settings and code that it ran with
    usage: dict[str, Any] = field(default_factory=dict)  # time and memory, which differ from run to run
    versions: dict[str, str] = field(default_factory=dict)  # of the packages in the job's own environment
    sources: list[dict[str, Any]] = field(default_factory=list)  # the user's files that it read; see `source_record`
    after: Checksums = field(default_factory=dict)  # the statuses of the jobs that it rests on
    read: Checksums = field(default_factory=dict)
    wrote: Checksums = field(default_factory=dict)  # format 1 recorded no checksums

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def save(self, path: Path) -> None:
        content = asdict(self)
        content["facts"] = content.pop("metadata")
        write_json(path, content | {"crc": _crc(content)})

    @classmethod
    def load(cls, path: Path | str) -> "Status":
        return _remembered(Path(path), version_of(Path(path)))

    @classmethod
    def find(cls, path: Path | str) -> "Status | None":
        """None if the job has not run, or its file is damaged."""
        try:
            return cls.load(path)
        except (OSError, ValueError, TypeError):
            return None


def checksums(files: Iterable[Path], status_path: Path) -> Checksums:
    return {os.path.relpath(file, status_path.parent): checksum(file) for file in files}


def located(recorded: Checksums, status_path: Path) -> dict[Path, str | None]:
    """Undoes `checksums`, which does not follow links either."""
    return {Path(os.path.normpath(status_path.parent / name)): sha256 for name, sha256 in recorded.items()}


def source_record(file: Path, status_path: Path) -> dict[str, Any]:
    """It has two paths, since the file may or may not be moved along with the results."""
    relative = os.path.relpath(file.resolve(), status_path.parent.resolve())
    return {"absolute": str(file.resolve()), "relative": relative, "sha256": checksum(file)}


@functools.cache
def _remembered(path: Path, version: object) -> Status:
    content = read_json(path)
    if "wrote" in content and content.pop("crc", None) != _crc(content):
        raise ValueError(f"{path} has changed since it was written")
    if "wrote" in content and "after" not in content:
        content = _from_format_2(content)
    return Status(metadata=content.pop("facts", {}), **content)


def _from_format_2(content: dict[str, Any]) -> dict[str, Any]:
    """It listed statuses among the files that were read, and a dataset's file among the metadata."""
    after = {name: sha256 for name, sha256 in content["read"].items() if name.endswith(".json")}
    file, sha256 = content["facts"].get("file"), content["facts"].get("sha256")
    return content | {
        "after": after,
        "sources": [{"absolute": "", "relative": file, "sha256": sha256}] if file else [],
    }


def _crc(content: dict[str, Any]) -> int:
    """No other file vouches for a status, and its metadata go straight into the tables."""
    return zlib.crc32(json.dumps(content).encode())
