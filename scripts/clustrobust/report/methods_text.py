"""Phrases that the methods paragraphs of a study and of `choose` share."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any

from clustrobust._utils.text import counted, listed
from clustrobust.data.normalize import MIN_COUNT, MIN_TOTAL_COUNT
from clustrobust.plot.text import fields_of

TRANSFORMS = {
    "log2": "log2-transformed",
    "log2p1": "converted to log2(x + 1)",
    "logcpm": "converted to log2(CPM + 1)",
    "none": "used as given",
}

NAMES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}
NOT_FOR_RESULTS = ("clustrobust", "snakemake", "matplotlib")


def software(provenance: Mapping[str, Any]) -> str:
    versions = provenance["versions"]
    others = [f"{NAMES.get(name, name)} {version}" for name, version in versions.items() if name not in NOT_FOR_RESULTS]
    details = "; ".join(filter(None, [f"random seed {provenance['seed']}", ", ".join(others)]))
    return " ".join(filter(None, ["clustrobust", versions.get("clustrobust"), f"({details})"]))


def count_filter(smallest_group: int | None) -> str:
    """What a gene's counts needed for it to be kept."""
    if not smallest_group:
        return "at least 1 CPM in half the samples"
    return (
        f"at least 1 CPM in half the samples, or else {MIN_TOTAL_COUNT} reads in all and, in "
        f"{counted(smallest_group, 'sample')}, the CPM of {MIN_COUNT} reads in the median library"
    )


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The names that share each description."""
    groups: dict[str, list[str]] = {}
    for description, name in pairs:
        groups.setdefault(description, []).append(name)
    return groups


def varied(runs: Sequence[str]) -> str:
    """Such as "k = 200, 210", or "every combination of power = 4, 6 and deep_split = 1, 2"."""
    fields = grouped(field for run in runs for field in fields_of(run).items())
    values = {name: dict.fromkeys(found) for name, found in fields.items()}
    if prod(map(len, values.values())) != len(runs):  # the method skipped some combinations
        return listed(f"({run.replace(',', ', ').replace('=', ' = ')})" for run in runs)
    ranges = listed(f"{name} = {', '.join(found)}" for name, found in values.items())
    return f"every combination of {ranges}" if len(values) > 1 else ranges
