"""Lists the membership and item files that the study has, and withdraws those of sweeps that have no result."""

from pathlib import Path

from clustrobust.folder.layout import Layout
from clustrobust.folder.publishing import list_finished
from clustrobust.folder.status import Facts
from clustrobust.study.worker import serve


def main(results: Path, datasets: list[str], algorithms: list[str]) -> Facts:
    finished, copied = list_finished(Layout(results), datasets, algorithms)
    return {"finished": finished, "also_wrote": [str(results / file) for file in copied]}


serve(main)
