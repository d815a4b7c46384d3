"""The supervised side of a job: how a rule's script gets its arguments, and how it answers."""

import argparse
import inspect
import json
import os
import platform
import runpy
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

import psutil

from clustrobust.errors import ClustrobustError, outcome_of
from clustrobust.folder.access import cannot_write, lack_of_room
from clustrobust.folder.status import Facts, Status
from clustrobust.study.watchdog import end_with_parent, kill_family

ANSWER = "CLUSTROBUST_ANSWER"  # the environment variable in which the supervisor says where to save the outcome
NOTICE = "Notice: "  # begins a line of the log that the supervisor shows at once
UNWRITABLE = "unwritable"  # an outcome that is never recorded, since the job is not at fault
PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "graspologic-native")


def progress(text: str) -> None:
    """Add a line to the log. The supervisor shows the latest while a job is long."""
    print(text, flush=True)


def announce(text: str) -> None:
    progress(NOTICE + text)


def run_script(
    script: Path, arguments: Sequence[str], environment: dict[str, str], lifeline: int, log: int
) -> NoReturn:
    """In a process that was just forked, with what a new Python would have read from its environment."""
    code = 1
    try:
        for number, stream in enumerate([lifeline, log, log]):
            os.dup2(stream, number)
        sys.stdout = sys.stderr = os.fdopen(1, "w", buffering=1, encoding="utf-8", errors="backslashreplace")
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = None
        if "numpy.random" in sys.modules:  # or a plug-in that sets no seed would draw the same numbers in every job
            sys.modules["numpy.random"].seed()
        if "numba" in sys.modules:
            sys.modules["numba"].config.reload_config()
        sys.argv, sys.path[:0] = [str(script), *arguments], [str(script.parent)]
        runpy.run_path(str(script), run_name="__main__")
        code = 0
    except SystemExit as stop:
        if isinstance(stop.code, int):
            code = stop.code
        else:
            print(stop.code)
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        for helper in psutil.Process().children():  # such as a plug-in's pool of processes
            kill_family(helper.pid)
        os._exit(code)


def serve(step: Callable[..., Facts | None]) -> None:
    """Call `step` with the command line's arguments, and give the supervisor its facts or the reason that it failed."""
    arguments = _parse(step)
    answer = os.environ.pop(ANSWER, None)
    if answer is None:  # started by hand, in a debugger say
        step(**arguments)
        return
    end_with_parent()
    try:
        status = Status("ok", facts=step(**arguments) or {})
    except Exception as error:
        status = _failure(error)
    versions = {name: found.version for name in PACKAGES for found in list(metadata.distributions(name=name))[:1]}
    replace(status, versions={"python": platform.python_version(), **versions}).save(Path(answer))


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
        parser.add_argument(f"--{name.replace('_', '-')}", required=True)
        readers[name] = Path if parameter.annotation in (Path, Path | None) else json.loads
    return {name: readers[name](text) if text else None for name, text in vars(parser.parse_known_args()[0]).items()}
