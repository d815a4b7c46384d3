"""Reads, checks and transforms one dataset."""

from typing import Any

from clustrobust.data.prepare import prepare
from clustrobust.data.shuffle import shuffle_within_rows
from clustrobust.files import sha256
from clustrobust.study.worker import Work, progress, serve


def prepare_dataset(work: Work) -> dict[str, Any]:
    source, params = work.path("source"), work.params
    expression, record = prepare(source, **params["options"])
    if params["shuffled"]:
        expression = shuffle_within_rows(expression, params["seed"])
    expression.save(work.path("expression"))
    for key, value in record.items():
        progress(f"{key}: {value}")
    return record | {"sha256": sha256(source)}


serve(prepare_dataset)
