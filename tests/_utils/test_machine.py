import os
import subprocess
import sys

import psutil
import pytest

from clustrobust._utils import machine


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/job/step", {"job/memory.max": "500000000", "job/step/memory.max": "max"}, 500),
        ("0::/", {"memory.max": "300000000"}, 300),
        ("5:cpu:/a\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "400000000"}, 400),
        ("0::/job", {"other/memory.max": "1", "job/memory.max": str(2**62)}, psutil.virtual_memory().total / 1e6),
    ],
)
def test_memory_follows_the_tightest_cgroup_above_the_process(tmp_path, monkeypatch, groups, files, expected):
    for name, text in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "PROCESS_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "CGROUP_ROOT", tmp_path)
    assert machine.usable_memory_mb() == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_cores_follow_the_affinity():
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    code += "from clustrobust._utils.machine import usable_cores; print(usable_cores())"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"
