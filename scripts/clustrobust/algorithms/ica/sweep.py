"""ICA's sweep: at each number of components, the genes that stand out on a component form a module."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from clustrobust.algorithms.ica import METHOD
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import fill_missing
from clustrobust.errors import NotApplicableError
from clustrobust.parallel import generator
from clustrobust.runs import Run

MAD_TO_SD = 1.4826


def sweep(task: Task) -> Iterator[Run]:
    """Each component gives every gene a weight, and the weights are as far from Gaussian as can be.

    Both tails of a component make one module. An iteration costs O(items x components^2).
    """
    matrix = fill_missing(task.matrix)
    rank = np.linalg.matrix_rank(matrix - matrix.mean(axis=0))
    if skipped := [str(value) for value in task.values if value > rank]:
        task.notes.append(f"Skipped components = {', '.join(skipped)}: the data have only {rank} dimensions.")
    if len(skipped) == len(task.values):
        raise NotApplicableError(f"{task.notes[-1]} Give smaller `values` in the settings.")
    limit = int(task.options["max_iterations"])
    for components in (int(value) for value in task.values if value <= rank):
        seed = int(generator(task.seed, "ica", components).integers(2**31))
        model = FastICA(components, whiten="unit-variance", max_iter=limit, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights = model.fit_transform(matrix)
        # A large module would inflate the plain standard deviation, and so hide itself.
        distances = np.abs(weights - np.median(weights, axis=0))
        stands_out = distances > task.options["cutoff"] * MAD_TO_SD * np.median(distances, axis=0)
        name = f"{METHOD.setting}={components}"
        if model.n_iter_ == limit:
            task.notes.append(f"{name} stopped at max_iterations ({limit}) before it converged.")
        modules = sorted((np.flatnonzero(column) for column in stands_out.T if column.any()), key=len, reverse=True)
        yield Run.from_clusters(name, len(matrix), modules)
