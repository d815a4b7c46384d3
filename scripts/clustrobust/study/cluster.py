"""What a job asks of a cluster at each attempt.

A cluster ends a job that passes its memory or time, supervisor and all. So the second attempt asks for more of both,
and the third does no work: it records the loss, which lets the study finish.
"""

import functools
import math
import re
import subprocess
from typing import NamedTuple

from clustrobust.study.needs import PROCESS_MB

RECORDING_ATTEMPT = 3
SNAKEMAKE_MB = 250  # two Snakemake processes run inside each job
LEAST_EXTRA_MB = 2000
SHORTEST_MINUTES = 5
DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+")


class Request(NamedTuple):
    memory_mb: float
    minutes: float


NO_LIMIT = Request(math.inf, math.inf)


def request(attempt: int, memory_mb: int, expected_minutes: int, most_minutes: int, largest: Request) -> Request:
    """It stays within the `largest` job of the queue, since SLURM lets a longer one wait for ever."""
    first_mb = memory_mb + SNAKEMAKE_MB
    if attempt == 1:
        wanted = Request(first_mb, expected_minutes)
    elif attempt < RECORDING_ATTEMPT:
        wanted = Request(first_mb + max(first_mb, LEAST_EXTRA_MB), most_minutes)
    else:
        wanted = Request(PROCESS_MB + SNAKEMAKE_MB, SHORTEST_MINUTES)
    return Request(*map(min, wanted, largest))


@functools.cache
def largest_slurm_job(partitions: str | None) -> Request:
    """In the partitions that are named, with commas between them, or else in the default one."""
    listed = subprocess.run(["sinfo", "--noheader", "--exact", "--format=%P %m %l"], capture_output=True, text=True)
    rows = [row for line in listed.stdout.splitlines() if len(row := line.split()) == 3]
    chosen = [row for row in rows if (row[0].rstrip("*") in partitions.split(",") if partitions else "*" in row[0])]
    if not chosen:
        return NO_LIMIT
    return Request(max(int(row[1].rstrip("+")) for row in chosen), max(_minutes(row[2]) for row in chosen))


def _minutes(limit: str) -> float:
    if not (match := DURATION.fullmatch(limit)):
        return math.inf
    days, hours, minutes = (int(part or 0) for part in match.groups())
    return (24 * days + hours) * 60 + minutes
