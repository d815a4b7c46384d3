"""The commands that the page shows. They run from inside the results folder, so that the page need not name it."""

import shlex

from clustrobust.store.layout import key


def choose() -> str:
    return _line("choose", "--out", ".")


def take(candidate: str, is_from_python: bool) -> str:
    if is_from_python:  # the folder has no request for the command to go on from
        return f"clustrobust.load('.').choice().take({candidate!r}).save('taken')"
    return _line("choose", "--out", ".", f"--take={candidate}")


def retry(target: str) -> str:
    return _line(target, "--out", ".", "--retry-failed")


def export(dataset: str, algorithm: str, cores: bool = False) -> str:
    prefix = f"lists/{key(dataset)}-{key(algorithm)}"
    options = ["--out", f"{prefix}-cores", "--cores"] if cores else ["--out", prefix]
    if dataset.startswith("-") or algorithm.startswith("-"):
        return _line("export", *options, "--", ".", dataset, algorithm)
    return _line("export", ".", dataset, algorithm, *options)


def _line(*words: str) -> str:
    return shlex.join(["clustrobust", *words])
