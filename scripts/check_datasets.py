"""Stops the study if no dataset is usable."""

from collections import defaultdict
from typing import Any

from clustrobust.errors import ClustrobustError
from clustrobust.study.worker import Work, serve


def check(work: Work) -> dict[str, Any]:
    by_reason = defaultdict(list)
    for name in work.params["datasets"]:
        status = work.status("prepare", name)
        if status.ok:
            return {}
        by_reason[status.reason].append(name)
    lines = [
        f"{names[0]}{f' and {len(names) - 1} more' if len(names) > 1 else ''}: {reason}"
        for reason, names in by_reason.items()
    ]
    raise ClustrobustError("\n  ".join(["no dataset is usable.", *lines]))


serve(check)
