import math
import os

import pytest

from clustrobust.study import cluster

PARTITIONS = "short* 4000 30:00\nshort* 8000 30:00\nlong 64000+ 2-01:30:00\nopen 1000 infinite\n"


def test_a_retry_asks_for_more_and_the_record_of_a_loss_for_little():
    first, second, third = (cluster.request(attempt, 8000, 7, 65, cluster.NO_LIMIT) for attempt in (1, 2, 3))
    assert (first, second, third) == ((8250, 7), (16500, 65), (550, 5))
    assert cluster.request(2, 500, 5, 65, cluster.NO_LIMIT).memory_mb == 2750
    assert cluster.request(2, 8000, 7, 65, cluster.Request(10000, 30)) == (10000, 30)


@pytest.mark.parametrize(
    ("named", "largest"),
    [(None, (8000, 30)), ("long", (64000, 2970)), ("open,short", (8000, math.inf)), ("other", cluster.NO_LIMIT)],
)
def test_the_largest_job_is_that_of_the_chosen_partition(tmp_path, monkeypatch, named, largest):
    (tmp_path / "sinfo").write_text(f"#!/bin/sh\nprintf '{PARTITIONS}'\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert cluster.largest_slurm_job(named) == largest
