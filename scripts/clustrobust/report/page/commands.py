"""The commands that the page shows. They are for the results folder, whose place the page does not give away."""

import shlex

from clustrobust.store.layout import key


def choose() -> str:
    return _line("choose", "--out", ".")


def take(candidate: str) -> str:
    return _line("choose", "--out", ".", f"--take={candidate}")


def retry(target: str) -> str:
    return _line(target, "--out", ".", "--retry-failed")


def export(dataset: str, algorithm: str, cores: bool = False) -> str:
    options = ["--out", f"lists/{key(dataset)}-{key(algorithm)}{'-cores' * cores}", *["--cores"] * cores]
    if dataset.startswith("-") or algorithm.startswith("-"):
        return _line("export", *options, "--", ".", dataset, algorithm)
    return _line("export", ".", dataset, algorithm, *options)


def _line(*words: str) -> str:
    return shlex.join(["clustrobust", *words])
