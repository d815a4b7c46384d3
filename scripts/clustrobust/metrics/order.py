"""The order of runs along their setting's scale, whatever order they were listed in."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

from clustrobust.runs import Run

# A hyphen is a minus only at the start or after =, since k-5 means k = 5.
ENDS_IN_NUMBER = re.compile(r"(.*?)((?:(?<![^=])-)?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)")


def by_setting(runs: Sequence[Run]) -> list[int]:
    """The runs' positions, from the lowest value to the highest. As listed, unless they differ in just one number."""
    fields = [run.settings or _settings_in(run.name) for run in runs]
    varied = {name for own in fields for name in own if any(other.get(name) != own[name] for other in fields)}
    values = [own.get(name) for name in varied for own in fields]
    if len(varied) != 1 or not all(isinstance(value, Real) for value in values):
        return list(range(len(runs)))
    return sorted(range(len(runs)), key=lambda position: fields[position][min(varied)])


def _settings_in(name: str) -> dict[str, Any]:
    """Another tool's run has only its name, such as k=20 or res.0.5."""
    match = ENDS_IN_NUMBER.fullmatch(name)
    return {match[1]: float(match[2])} if match else {}
