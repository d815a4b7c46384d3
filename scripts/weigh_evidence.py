"""Decides whether a dataset has any gene modules, by comparing the best score with that on shuffled data."""

from pathlib import Path

from clustrobust.selection.genes.steps import load_scores
from clustrobust.study.worker import Metadata, progress, serve


def main(
    matrix: Path, adjusted: Path, planned: Path, scored: Path, algorithms: list[str], threads: int, plugin_folder: Path
) -> Metadata:
    progress("scoring the best candidate on shuffled data")
    return load_scores(matrix, adjusted, planned, scored, algorithms, threads, plugin_folder).evidence()._asdict()


serve(main)
