"""Any scikit-learn-style estimator, by import path."""

import inspect
import pkgutil
import random
import sys
from collections.abc import Iterator

import numpy as np

from clustrobust.algorithms.plugins.common import plugin_matrix, plugin_run
from clustrobust.algorithms.task import Task
from clustrobust.errors import InputError
from clustrobust.parallel import generator
from clustrobust.runs import Run


def sweep(task: Task) -> Iterator[Run]:
    path = task.options["estimator"]
    sys.path.insert(0, str(task.plugin_folder))
    try:
        estimator = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise InputError(f"Cannot import the estimator {path}: {error}. Check the path, or install it.") from None
    for value in task.values:
        seed = int(generator(task.seed, value).integers(2**31))
        seeded = {"random_state": seed} if "random_state" in inspect.signature(estimator).parameters else {}
        # An estimator without that parameter draws from the global generators.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        model = estimator(**seeded | task.options["fixed"] | {task.options["vary"]: value})
        if hasattr(model, "fit_predict"):
            labels = model.fit_predict(plugin_matrix(task))
        else:
            model.fit(plugin_matrix(task))
            labels = model.labels_
        yield plugin_run(task, value, labels)
