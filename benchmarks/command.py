"""Wall time and memory of the `clustrobust choose` command."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = Path(sys.executable).with_name("clustrobust")
CORES = 2


def timed_choose(source: Path, out: Path, *options: str) -> tuple[float, int]:
    """Seconds, and the most bytes that all its processes held at once."""
    words = [COMMAND, "choose", source, f"--out={out}", f"--cores={CORES}", *options]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
        while command.poll() is None:
            with suppress(psutil.Error):  # one has just ended
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in family))  # shared pages count once
            time.sleep(0.25)
    if command.returncode:
        raise SystemExit(f"clustrobust choose failed on {source.name}.")
    return time.perf_counter() - start, peak
