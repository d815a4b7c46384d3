"""The packages that this process has, and its share of the machine, which in a container is less than all."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path, PurePosixPath

import psutil

PROCESS_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "graspologic-native")


def package_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def usable_cores() -> int:
    """Within the process's CPU affinity and its cgroup's quota."""
    from joblib import cpu_count  # it imports numpy, which planning a study does without

    return cpu_count()


def usable_memory_mb() -> float:
    return min([psutil.virtual_memory().total, *_memory_limits()]) / 1e6


def _memory_limits() -> Iterator[int]:
    """Those of the process's cgroup and of each above it, in version 2 or 1. Only Linux has any."""
    for line in PROCESS_CGROUPS.read_text().splitlines() if PROCESS_CGROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for folder in (group, *group.parents):
            file = CGROUP_ROOT / controller / folder / ("memory.limit_in_bytes" if controller else "memory.max")
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit)
