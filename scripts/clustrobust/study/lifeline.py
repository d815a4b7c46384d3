"""The tie between the `clustrobust` command and the workflow that it starts."""

import os
import signal
import threading
import time

COMMAND = "CLUSTROBUST_COMMAND"  # the environment variable that holds the id of the command's process
# Keeps `python -m snakemake`, here and on a cluster's nodes, from taking a user's select.py for Python's.
SAFE_PATH = ("PYTHONSAFEPATH", "clustrobust")
CANCEL_SECONDS = 30


def is_started_by_command() -> bool:
    return os.environ.get(COMMAND) == str(os.getppid())


def end_with_parent(*, cancel_first: bool = False) -> None:
    """The parent holds this process's standard input open for as long as it lives, or wants the work done."""
    main_thread = threading.get_ident()
    if cancel_first:
        signal.signal(signal.SIGUSR1, signal.default_int_handler)  # SIGINT is ignored in a script's background job

    def watch() -> None:
        os.read(0, 1)
        if cancel_first:
            time.sleep(3)  # after Ctrl-C Snakemake is already cancelling its cluster jobs, and must not be cut short
            signal.pthread_kill(main_thread, signal.SIGUSR1)
            time.sleep(CANCEL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
