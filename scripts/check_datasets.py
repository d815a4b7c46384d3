"""Stops the study if no dataset is usable."""

from collections import defaultdict
from pathlib import Path

from clustrobust.errors import ClustrobustError
from clustrobust.store.layout import Layout, key
from clustrobust.store.status import Status
from clustrobust.study.worker import serve


def main(results: Path, datasets: list[str]) -> None:
    by_reason = defaultdict(list)
    for name in datasets:
        status = Status.load(Layout(results).status("prepare", key(name)))
        if status.ok:
            return
        by_reason[status.reason].append(name)
    lines = []
    for reason, (first, *others) in by_reason.items():
        lines.append(f"{first} and {len(others)} more: {reason}" if others else f"{first}: {reason}")
    raise ClustrobustError("\n  ".join(["no dataset is usable.", *lines]))


serve(main)
