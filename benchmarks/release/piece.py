"""Times one piece of work, with whichever version of the library is on the path. It uses only what all versions have.

Arguments: an algorithm or `metric`; the .npz file of the input; and the file for the time and the result.
"""

import sys
import time
from pathlib import Path

import numpy as np

import clustrobust
from clustrobust.graph.edges import build_graph
from validation.sweeps import label_table, run_sweep

WARM_UP_ROWS = {"metric": 100_000, "paraclique": 1000, "click": 500}


def timed(work: str, matrix: np.ndarray, threshold: float) -> tuple[float, np.ndarray]:
    graph = build_graph(matrix, 3, threshold) if work == "paraclique" else None
    start = time.process_time()
    if work == "metric":
        score = clustrobust.robustness(matrix)
        result = np.array([score.pairs_total, score.pairs_distinct])
    else:
        result = label_table(run_sweep(work, matrix, [1, 2, 3] if graph else None, seed=1, graph=graph))
    return time.process_time() - start, result


def main(work: str, source: str, out: str) -> None:
    with np.load(source) as stored:
        matrix, threshold = stored["matrix"], float(stored["threshold"])
    timed(work, matrix[: WARM_UP_ROWS[work]], threshold)
    seconds, result = timed(work, matrix, threshold)
    np.savez(Path(out), seconds=seconds, result=result)


if __name__ == "__main__":
    main(*sys.argv[1:])
