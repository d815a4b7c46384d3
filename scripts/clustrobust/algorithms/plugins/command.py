"""Any program that reads a matrix and writes labels. It is started directly, never through a shell."""

import csv
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from clustrobust.algorithms.plugins.common import plugin_matrix, plugin_run
from clustrobust.algorithms.task import Task
from clustrobust.arrays import Floats
from clustrobust.errors import ClustrobustError
from clustrobust.files import write_tsv
from clustrobust.parallel import generator
from clustrobust.runs import Run


def sweep(task: Task) -> Iterator[Run]:
    options = task.options
    with tempfile.TemporaryDirectory() as scratch:
        matrix_file, label_file = Path(scratch, "matrix.tsv"), Path(scratch, "labels.tsv")
        _write_matrix(matrix_file, plugin_matrix(task))
        for value in task.values:
            label_file.unlink(missing_ok=True)
            fields = options["fixed"] | {options["vary"]: value, "value": value, "threads": task.threads}
            fields |= {"input": matrix_file, "output": label_file, "seed": generator(task.seed, value).integers(2**31)}
            _execute(
                [_fill(word, fields) for word in options["command"]], task.plugin_folder, f"{options['vary']}={value}"
            )
            yield plugin_run(task, value, _read_labels(label_file, len(task.matrix)))


def _fill(word: str, fields: Mapping[str, Any]) -> str:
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
    complaints = done.stderr.decode(errors="replace")
    sys.stderr.write(complaints)
    if done.returncode:
        ending = " ".join(complaints.strip().splitlines()[-3:])[-400:]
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
        raise ClustrobustError("The command's output must have one label per line, or every item and its label.")
    labels = [row[0] for row in rows]
    has_header = len(labels) == items + 1 and labels[0] not in labels[1:] and labels[0][:1].isalpha()
    return labels[has_header:]
