"""Running a user's algorithm: a scikit-learn-style estimator, or a program that reads a matrix and writes labels."""

import csv
import inspect
import pkgutil
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from clustrobust._utils.arrays import Floats
from clustrobust._utils.schema import unknown
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import fill_missing
from clustrobust.errors import ClustrobustError, InputError
from clustrobust.files import write_tsv
from clustrobust.io.labels.values import parse_run
from clustrobust.parallel import generator
from clustrobust.runs import Run

# HDBSCAN has three such labels, for noise, infinite and missing values.
NEGATIVE_LABEL = re.compile(r"-[1-9]\d*(\.0*)?")


def estimator_sweep(task: Task) -> Iterator[Run]:
    """Fit a new estimator, which may be a Pipeline, at each value."""
    template = _imported(task.options["estimator"], task.plugin_folder)
    configure = _new_estimator if inspect.isclass(template) or not _is_estimator(template) else _cloned_estimator
    for value in task.values:
        seed = int(generator(task.seed, value).integers(2**31))
        with _global_seed(seed):
            model = configure(template, task.options["fixed"] | {task.options["vary"]: value}, seed)
            with threadpool_limits(1):  # here, since making the model may load a library
                labels = _fit_predict(model, _plugin_matrix(task))
        yield _run_from_labels(
            task, value, [None if NEGATIVE_LABEL.fullmatch(str(label)) else label for label in labels]
        )


def command_sweep(task: Task) -> Iterator[Run]:
    """Run the command at each value. It is started directly, never through a shell."""
    options = task.options
    with tempfile.TemporaryDirectory() as scratch:
        matrix_file, label_file = Path(scratch, "matrix.tsv"), Path(scratch, "labels.tsv")
        _write_matrix(matrix_file, _plugin_matrix(task))
        for value in task.values:
            label_file.unlink(missing_ok=True)
            fields = options["fixed"] | {options["vary"]: value, "value": value, "threads": task.threads}
            fields |= {"input": matrix_file, "output": label_file, "seed": generator(task.seed, value).integers(2**31)}
            words = [_fill_placeholders(word, fields) for word in options["command"]]
            _execute(words, task.plugin_folder, f"{options['vary']}={value}")
            yield _run_from_labels(task, value, _read_labels(label_file, len(task.matrix)))


def _plugin_matrix(task: Task) -> Floats:
    """A fresh copy, since a plug-in may write to it."""
    return fill_missing(task.matrix) if task.options["gaps"] == "fill" else task.matrix.copy()


def _run_from_labels(task: Task, value: Any, labels: Iterable[Any]) -> Run:
    name = f"{task.options['vary']}={value}"
    cells = ["" if label is None else str(label) for label in labels]
    if len(cells) != len(task.matrix):
        raise ClustrobustError(f"{name} gave {len(cells)} labels for {len(task.matrix)} rows. Give one per row.")
    also_unclustered = task.options["unclustered"]
    return parse_run(name, cells, [] if also_unclustered is None else [str(also_unclustered)])


# Estimators.


def _imported(estimator: Any, folder: Path) -> Any:
    if isinstance(estimator, list):
        from sklearn.pipeline import make_pipeline  # slow to import, and a plug-in may need none of scikit-learn

        steps = [_imported(step, folder) for step in estimator]
        return make_pipeline(*(step() if callable(step) else step for step in steps))
    if not isinstance(estimator, str):
        return estimator
    name = estimator.replace(":", ".")
    try:
        _import_if_in(folder.absolute(), name.partition(".")[0])
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"Cannot import the estimator {estimator}: {error}. Check the path, or install it.") from None


def _import_if_in(folder: Path, package: str) -> None:
    """The folder is searched first for the named package alone, and last for what that imports.

    Otherwise a user's own copy.py or random.py would be run in place of Python's.
    """
    spec = PathFinder.find_spec(package, [str(folder)])
    if spec is None or (spec.origin is None and find_spec(package)):  # an installed package beats a plain folder
        return
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    if spec.loader and package not in sys.modules:
        sys.modules[package] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


def _is_estimator(candidate: Any) -> bool:
    return hasattr(candidate, "fit") or hasattr(candidate, "fit_predict")


def _new_estimator(maker: Any, parameters: Mapping[str, Any], seed: int) -> Any:
    """A new estimator from a class or function. A `step__parameter` that it does not take is set afterwards."""
    accepted = inspect.signature(maker).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    direct = {name: value for name, value in parameters.items() if takes_any or name in accepted}
    later = {name: value for name, value in parameters.items() if name not in direct}
    _check_parameter_names([name for name in later if "__" not in name], accepted)
    seeded = {"random_state": seed} if "random_state" in accepted else {}
    model = maker(**seeded | direct)
    return _set_parameters(model, later) if later else model


def _cloned_estimator(instance: Any, parameters: Mapping[str, Any], seed: int) -> Any:
    """A new estimator like `instance`, which is left as it is. A `random_state` that it has is kept."""
    from sklearn.base import clone

    current = _parameters(instance)
    unseeded = [name for name in current if name.rpartition("__")[2] == "random_state" and current[name] is None]
    replaced = tuple(f"{name}__" for name in parameters)
    seeds = {name: seed for name in unseeded if not name.startswith(replaced)}
    return _set_parameters(clone(instance, safe=False), clone(seeds | dict(parameters), safe=False))


def _set_parameters(model: Any, parameters: Mapping[str, Any]) -> Any:
    # A step that is being replaced may have other parameters than the present one.
    _check_parameter_names(
        [name for name in parameters if name.rpartition("__")[0] not in parameters], _parameters(model)
    )
    if not hasattr(model, "set_params"):
        for name, value in parameters.items():
            setattr(model, name, value)
    else:
        model.set_params(**parameters)
    return model


def _parameters(model: Any) -> dict[str, Any]:
    return model.get_params() if hasattr(model, "set_params") else getattr(model, "__dict__", {})


def _check_parameter_names(names: list[str], known: Collection[str]) -> None:
    for name in names:
        if name == "seed" and name not in known and "random_state" in known:
            raise InputError("The estimator calls its seed random_state. Vary that instead.")
        if name not in known:
            raise InputError(f"The estimator: {unknown('parameter', name, known)}")


def _fit_predict(model: Any, matrix: Floats) -> Any:
    if hasattr(model, "fit_predict"):
        return model.fit_predict(matrix)
    if hasattr(model, "fit"):
        model.fit(matrix)
    last = model.steps[-1][1] if type(model).__name__ == "Pipeline" else model
    if not hasattr(last, "labels_"):
        raise InputError(f"{type(last).__name__} gives no clusters. Use one with fit_predict, or fit and labels_.")
    return last.labels_


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """An estimator without `random_state` draws from the global generators. The caller gets them back unchanged."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


# Commands.


def _fill_placeholders(word: str, fields: Mapping[str, Any]) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: str(fields.get(match[1], match[0])), word)


def _write_matrix(path: Path, matrix: Floats) -> None:
    header = ["item", *(f"sample{number + 1}" for number in range(matrix.shape[1]))]
    rows = (
        [f"item{number + 1}", *(repr(value).replace("nan", "NA") for value in row)]
        for number, row in enumerate(matrix.tolist())
    )
    write_tsv(path, header, rows, verbatim=True)


def _execute(words: Sequence[str], folder: Path, run_name: str) -> None:
    try:
        done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    except OSError as error:
        raise ClustrobustError(
            f"Cannot start {words[0]}: {error.strerror}. Install it, or correct `command`."
        ) from None
    stderr = done.stderr.decode(errors="replace")
    sys.stderr.write(stderr)
    if done.returncode:
        ending = " ".join(stderr.strip().splitlines()[-3:])[-400:]
        raise ClustrobustError(f"At {run_name} the command ended with exit code {done.returncode}. {ending}")


def _read_labels(path: Path, items: int) -> list[str]:
    """One label per line, in input order; or an item and its label per line, in any order. A header is optional."""
    if not path.exists():
        raise ClustrobustError("The command wrote no labels to {output}.")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    delimiter = "\t" if any("\t" in line for line in lines) else ","
    rows = [row or [""] for row in csv.reader(lines, delimiter=delimiter)]
    by_item = {row[0]: row[-1] for row in rows if len(row) == 2}
    names = [f"item{number + 1}" for number in range(items)]
    if all(name in by_item for name in names):
        return [by_item[name] for name in names]
    if any(len(row) > 1 for row in rows):
        raise ClustrobustError("The command's output must have one label per line, or each row's name and label.")
    labels = [row[0] for row in rows]
    has_header = len(labels) == items + 1 and labels[0] not in labels[1:] and labels[0][:1].isalpha()
    return labels[1:] if has_header else labels
