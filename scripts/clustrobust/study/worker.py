"""The supervised side of a job: how a rule's script gets its arguments, and how it answers."""

import argparse
import gc
import inspect
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clustrobust.errors import ClustrobustError
from clustrobust.folder.status import Facts, Status

ANSWER = "CLUSTROBUST_ANSWER"  # the environment variable in which the supervisor says where to save the outcome


def progress(text: str) -> None:
    """Add a line to the log. The supervisor shows the latest while a job is long."""
    print(text, flush=True)


def serve(step: Callable[..., Facts | None]) -> None:
    """Call `step` with the command line's arguments, and give the supervisor its facts or the reason that it failed."""
    arguments = _parse(step)
    answer = os.environ.pop(ANSWER, None)
    if answer is None:  # started by hand, in a debugger say
        step(**arguments)
        return
    gc.freeze()  # most jobs are short, and would spend a tenth of their time searching the imports for garbage
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    try:
        status = Status("ok", facts=step(**arguments) or {})
    except ClustrobustError as error:
        status = Status(error.status, str(error))
    except MemoryError as error:
        status = Status("too_large", f"Out of memory. {error}")
    except Exception as error:
        traceback.print_exc()
        status = Status("failed", f"{type(error).__name__}: {error}")
    status.save(Path(answer))
    gc.freeze()  # and likewise on the way out


def _parse(step: Callable[..., Any]) -> dict[str, Any]:
    """Each parameter is an option: a path, which is None if empty, or else JSON."""
    parser = argparse.ArgumentParser(description=sys.modules[step.__module__].__doc__)
    for name, parameter in inspect.signature(step).parameters.items():
        kind: Any = _path if parameter.annotation in (Path, Path | None) else json.loads
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, required=True)
    return vars(parser.parse_args())


def _path(text: str) -> Path | None:
    return Path(text) if text else None


def _end_with_supervisor() -> None:
    # The supervisor holds the pipe open for as long as it lives.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
