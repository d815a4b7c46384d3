"""The supervised side of a job: what a rule's script is given, and how it answers."""

import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustrobust.errors import ClustrobustError
from clustrobust.study.status import Status


@dataclass(frozen=True)
class Work:
    params: dict[str, Any]  # what the result depends on
    context: dict[str, Any]  # paths, and options that cannot change the result
    upstream: dict[str, str]  # status files of earlier jobs
    threads: int

    def path(self, name: str) -> Path:
        return Path(self.context[name])

    def status(self, *name: str) -> Status:
        return Status.load(self.upstream["/".join(name)])


def progress(text: str) -> None:
    """Add a line to the log. The supervisor shows the latest while a job is long."""
    print(text, flush=True)


def serve(step: Callable[[Work], dict[str, Any]]) -> None:
    """Run `step` on the work that arrives on standard input, and save its outcome where the supervisor looks."""
    work = Work(**json.loads(sys.stdin.readline()))
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    try:
        status = Status("ok", facts=step(work))
    except ClustrobustError as error:
        status = Status(error.status, str(error))
    except MemoryError as error:
        status = Status("too_large", f"Out of memory. {error}")
    except Exception as error:
        traceback.print_exc()
        status = Status("failed", f"{type(error).__name__}: {error}")
    status.save(Path(sys.argv[1]))


def _end_with_supervisor() -> None:
    # The supervisor holds the pipe open for as long as it lives.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
