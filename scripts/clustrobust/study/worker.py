"""The supervised side of a job: how a rule's script gets its arguments, and how it answers."""

import argparse
import inspect
import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from clustrobust._utils.machine import package_versions
from clustrobust._utils.text import as_flag
from clustrobust.errors import ClustrobustError, outcome_of
from clustrobust.jobs.supervisor import ANSWER, NOTICE, UNWRITABLE
from clustrobust.jobs.watchdog import end_with_parent
from clustrobust.store.lock import cannot_write, lack_of_room
from clustrobust.store.status import Metadata, Status


def progress(text: str) -> None:
    """Add a line to the log. The supervisor shows the latest while a job is long."""
    print(text, flush=True)


def announce(text: str) -> None:
    progress(NOTICE + text)


def serve(step: Callable[..., Metadata | None]) -> None:
    """Call `step` with the command's arguments, and give the supervisor its metadata or the reason that it failed."""
    arguments = _parse(step)
    answer = os.environ.pop(ANSWER, None)
    if answer is None:  # started by hand, in a debugger say
        step(**arguments)
        return
    end_with_parent()
    try:
        status = Status("ok", metadata=step(**arguments) or {})
    except Exception as error:
        status = _failure(error)
    replace(status, versions=package_versions()).save(Path(answer))


def _failure(error: Exception) -> Status:
    if full := lack_of_room(error):
        return Status(UNWRITABLE, cannot_write(Path(full.filename).parent, full) if full.filename else "")
    if not isinstance(error, ClustrobustError | MemoryError):
        traceback.print_exc()
    return Status(*outcome_of(error))


def _parse(step: Callable[..., Any]) -> dict[str, Any]:
    """The step takes the options that it names. Each is a path or else JSON, and None if it is empty."""
    parser = argparse.ArgumentParser(description=sys.modules[step.__module__].__doc__, allow_abbrev=False)
    readers: dict[str, Callable[[str], Any]] = {}
    for name, parameter in inspect.signature(step).parameters.items():
        parser.add_argument(as_flag(name), required=True)
        readers[name] = Path if parameter.annotation in (Path, Path | None) else json.loads
    return {name: readers[name](text) if text else None for name, text in vars(parser.parse_known_args()[0]).items()}
