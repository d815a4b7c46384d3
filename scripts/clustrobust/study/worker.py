"""The supervised side of a job: how a rule's script gets its arguments, and how it answers."""

import argparse
import gc
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clustrobust.errors import ClustrobustError
from clustrobust.folder.access import cannot_write, lack_of_room
from clustrobust.folder.status import Facts, Status
from clustrobust.study.lifeline import end_with_parent

ANSWER = "CLUSTROBUST_ANSWER"  # the environment variable in which the supervisor says where to save the outcome
NOTICE = "Notice: "  # begins a line of the log that the supervisor shows at once
UNWRITABLE = "unwritable"  # an outcome that is never recorded, since the job is not at fault


def progress(text: str) -> None:
    """Add a line to the log. The supervisor shows the latest while a job is long."""
    print(text, flush=True)


def announce(text: str) -> None:
    progress(NOTICE + text)


def serve(step: Callable[..., Facts | None]) -> None:
    """Call `step` with the command line's arguments, and give the supervisor its facts or the reason that it failed."""
    arguments = _parse(step)
    answer = os.environ.pop(ANSWER, None)
    if answer is None:  # started by hand, in a debugger say
        step(**arguments)
        return
    gc.freeze()  # most jobs are short, and would spend a tenth of their time searching the imports for garbage
    end_with_parent()
    try:
        status = Status("ok", facts=step(**arguments) or {})
    except Exception as error:
        status = _failure(error)
    status.save(Path(answer))
    gc.freeze()  # and likewise on the way out


def _failure(error: Exception) -> Status:
    if full := lack_of_room(error):
        return Status(UNWRITABLE, cannot_write(Path(full.filename).parent, full) if full.filename else "")
    if isinstance(error, ClustrobustError):
        return Status(error.status, str(error))
    if isinstance(error, MemoryError):
        return Status("too_large", f"Out of memory. {error}")
    traceback.print_exc()
    return Status("failed", f"{type(error).__name__}: {error}")


def _parse(step: Callable[..., Any]) -> dict[str, Any]:
    """Each parameter is an option: a path, which is None if empty, or else JSON."""
    parser = argparse.ArgumentParser(description=sys.modules[step.__module__].__doc__)
    for name, parameter in inspect.signature(step).parameters.items():
        kind: Any = _path if parameter.annotation in (Path, Path | None) else json.loads
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, required=True)
    return vars(parser.parse_args())


def _path(text: str) -> Path | None:
    return Path(text) if text else None
