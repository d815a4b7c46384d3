"""Says whether a dataset has any modules at all."""

from pathlib import Path

from clustrobust.choice.genes.stored import load_scores
from clustrobust.folder.status import Facts
from clustrobust.study.worker import progress, serve


def main(matrix: Path, planned: Path, scored: Path, algorithms: list[str], threads: int, plugin_folder: Path) -> Facts:
    progress("scoring the best candidate on shuffled data")
    return load_scores(matrix, planned, scored, algorithms, threads, plugin_folder).evidence()._asdict()


serve(main)
