"""The memory, time and partition that a job requests from SLURM, or another cluster, at each attempt.

A cluster ends a job that passes its memory or time, supervisor and all. So the second attempt asks for more of both,
and the third does no work: it records the loss, which lets the study finish.
"""

import functools
import math
import re
import subprocess
from typing import NamedTuple

from clustrobust.jobs.resources import PROCESS_MB

RECORDING_ATTEMPT = 3
SNAKEMAKE_MB = 250  # two Snakemake processes run inside each job
LEAST_EXTRA_MB = 2000
SHORTEST_MINUTES = 5
DURATION = re.compile(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+")


class Request(NamedTuple):
    memory_mb: float
    minutes: float
    partition: str = ""  # the default one


def request(attempt: int, memory_mb: int, expected_minutes: int, most_minutes: int) -> Request:
    first_mb = memory_mb + SNAKEMAKE_MB
    if attempt == 1:
        return Request(first_mb, expected_minutes)
    if attempt < RECORDING_ATTEMPT:
        return Request(first_mb + max(first_mb, LEAST_EXTRA_MB), most_minutes)
    return Request(PROCESS_MB + SNAKEMAKE_MB, SHORTEST_MINUTES)


def on_slurm(wanted: Request, named: str | None) -> Request:
    """Within the limits of a partition, since SLURM lets a longer job wait for ever.

    Of the partitions that are `named`, with commas between them, or else of all, it takes those that grant most of the
    memory, and then most of the time. The default partition is preferred if it is one of them.
    """
    offers = [offer for offer in _partitions() if named is None or offer.partition.rstrip("*") in named.split(",")]
    grants = [(min(wanted.memory_mb, offer.memory_mb), min(wanted.minutes, offer.minutes)) for offer in offers]
    if not grants:
        return wanted
    best = dict.fromkeys(offer.partition for offer, grant in zip(offers, grants, strict=True) if grant == max(grants))
    return Request(*max(grants), "" if any(name.endswith("*") for name in best) else ",".join(best))


@functools.cache
def _partitions() -> list[Request]:
    """The largest job of each kind of node in each partition that is up. The default's name ends with a star."""
    listed = subprocess.run(["sinfo", "--noheader", "--exact", "--format=%P %m %l %a"], capture_output=True, text=True)
    rows = [row for line in listed.stdout.splitlines() if (row := line.split())[3:] == ["up"]]
    return [Request(int(memory.rstrip("+")), _minutes(limit), name) for name, memory, limit, _ in rows]


def _minutes(limit: str) -> float:
    if not (match := DURATION.fullmatch(limit)):
        return math.inf
    days, hours, minutes = (int(part or 0) for part in match.groups())
    return (24 * days + hours) * 60 + minutes
