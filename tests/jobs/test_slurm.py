import math
import os

import pytest

from clustrobust.jobs import slurm
from clustrobust.jobs.slurm import Request

PARTITIONS = """short* 4000 30:00 up
short* 8000 30:00 up
long 64000+ 2-01:30:00 up
open 1000 infinite up
fat 64000 1:00:00 up
broken 999999 infinite down
"""


def test_a_retry_asks_for_more_and_the_record_of_a_loss_for_little():
    first, second, third = (slurm.request(attempt, 8000, 7, 65)[:2] for attempt in (1, 2, 3))
    assert (first, second, third) == ((8250, 7), (16500, 65), (550, 5))
    assert slurm.request(2, 500, 5, 65).memory_mb == 2750


@pytest.mark.parametrize(
    ("wanted", "named", "granted"),
    [
        ((6000, 20), None, (6000, 20, "")),
        ((16000, 20), None, (16000, 20, "long,fat")),
        ((500, 10_000), None, (500, 10_000, "open")),
        ((10**6, math.inf), None, (64000, 2970, "long")),
        ((16500, 65), "short", (8000, 30, "")),
        ((10**6, math.inf), "long", (64000, 2970, "long")),
        ((900, math.inf), "open,short", (900, math.inf, "open")),
        ((9000, math.inf), "open,short", (8000, 30, "")),
        ((10**6, 10**6), "other", (10**6, 10**6, "")),
    ],
)
def test_a_job_leaves_the_default_partition_only_for_a_larger_one(tmp_path, monkeypatch, wanted, named, granted):
    (tmp_path / "sinfo").write_text(f"#!/bin/sh\nprintf '{PARTITIONS}'\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert slurm.on_slurm(Request(*wanted), named) == granted
