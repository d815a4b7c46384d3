"""How a job ended. Its status file is its one declared output, so that a failure blocks nothing else."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from clustrobust.files import read_json, write_json

FAILURES = ("failed", "timeout", "too_large")


@dataclass(frozen=True)
class Status:
    status: str  # ok, skipped, or one of FAILURES
    reason: str = ""
    facts: dict[str, Any] = field(default_factory=dict)  # what the step found
    fingerprint: str = ""  # of the code, settings and data that it ran with
    usage: dict[str, Any] = field(default_factory=dict)  # time and memory, which differ from run to run

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @classmethod
    def load(cls, path: Path | str) -> "Status":
        return cls(**read_json(Path(path)))
