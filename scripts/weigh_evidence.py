"""Says whether a dataset has any modules at all."""

from pathlib import Path

from clustrobust.choice.genes.stored import load_folds, load_scored
from clustrobust.choice.genes.structure import weigh_evidence
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Facts
from clustrobust.study.worker import progress, serve


def main(matrix: Path, planned: Path, scored: Path, algorithms: list[str], threads: int, plugin_folder: Path) -> Facts:
    found = load_scored(scored, algorithms, Expression.load(matrix), threads, plugin_folder)
    progress("scoring the best candidate on shuffled data")
    return weigh_evidence(found.candidates, found.clusterers, load_folds(planned))._asdict()


serve(main)
