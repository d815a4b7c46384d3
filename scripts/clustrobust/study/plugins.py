"""Declaring a user's estimator or command as a method, from its settings alone."""

import shlex
import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from clustrobust.algorithms.method import Method
from clustrobust.errors import InputError
from clustrobust.study.fingerprint import checksum, code_hash, digest, module_files
from clustrobust.study.schema import validated

MODULES = {
    "estimator": "clustrobust.algorithms.plugins.estimator",
    "command": "clustrobust.algorithms.plugins.command",
}
VALUE = {"type": ["number", "string", "boolean", "null", "array"]}
SHARED_KEYS = {
    "values": {"type": "array", "minItems": 1, "uniqueItems": True, "items": VALUE},
    "vary": {"type": "string", "minLength": 1, "default": "value"},
    "label": {"type": "string"},
    "citation": {"type": "string", "default": ""},
    "gaps": {"enum": ["fill", "keep"], "default": "fill"},
    "unclustered": {"type": ["string", "integer"]},
    "counts_clusters": {"type": "boolean"},
    "memory_mb": {"type": "number", "exclusiveMinimum": 0},
    "threads": {"type": "integer", "minimum": 1, "default": 1},
}
SCHEMAS = {
    "estimator": {
        "required": ["vary", "values"],
        "properties": SHARED_KEYS | {"estimator": {"type": "string", "pattern": r"^\w+(\.\w+)*[.:]\w+$"}},
    },
    "command": {
        "required": ["values"],
        "properties": SHARED_KEYS | {"command": {"type": ["string", "array"], "minItems": 1, "minLength": 1}},
    },
}


def plugin_kind(settings: Mapping[str, Any]) -> str | None:
    return next((kind for kind in MODULES if kind in settings), None)


def declare(name: str, kind: str, settings: Mapping[str, Any], place: str) -> tuple[Method, dict[str, Any]]:
    """The plug-in's Method, and the options that its sweep is given."""
    if all(kind in settings for kind in MODULES):
        raise InputError(f"{place}: give `estimator` or `command`, not both.")
    given = validated(settings, SCHEMAS[kind], place)
    target = given[kind].replace(":", ".") if kind == "estimator" else _words(given[kind], place)
    values = given["values"]
    numeric = all(type(value) in (int, float) for value in values)
    method = Method(
        label=given.get("label", name),
        family="plug-in",
        setting=given["vary"],
        setting_label=given["vary"],
        values=values,
        value_schema=VALUE,
        implementation=target if isinstance(target, str) else " ".join(target),
        citation=given["citation"],
        memory_mb=lambda shape: given.get("memory_mb", 200 + 80e-6 * shape.items * shape.samples),
        cpu_seconds=lambda shape: 0,
        max_threads=given["threads"],
        ordered=numeric and values in (sorted(values), sorted(values, reverse=True)),
        counts_clusters=numeric and given.get("counts_clusters", given["vary"] == "n_clusters"),
    )
    fixed = {key: value for key, value in given.items() if key != kind and key not in SHARED_KEYS}
    options = {key: given.get(key) for key in ("vary", "gaps", "unclustered")}
    return method, {kind: target, "fixed": fixed, **options}


def own_code_hash(options: Mapping[str, Any], folder: Path) -> str:
    """Hash of the user's code behind a plug-in: the files that a command names, or an estimator's modules."""
    if "command" in options:
        return digest([checksum(folder / word) for word in options["command"]])
    name = options["estimator"]
    package = name.partition(".")[0]
    if files := list(module_files(name, folder)):
        return code_hash(*files, root=folder, package="")
    spec = PathFinder.find_spec(package, sys.path)
    if spec is None or spec.origin is None:
        return ""
    origin = Path(spec.origin)
    if "site-packages" in origin.parts:
        return digest(checksum(origin))  # where a released package keeps its version
    root = origin.parents[1 if spec.submodule_search_locations else 0]
    return code_hash(*module_files(name, root), root=root, package=package)


def _words(command: str | list[Any], place: str) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    except ValueError as error:
        raise InputError(f"{place}: command: {error}. Close the quote, or give the command as a list.") from None
    for placeholder in ("{input}", "{output}"):
        if not any(placeholder in word for word in words):
            raise InputError(f"{place}: the command has no {placeholder}. See docs/algorithms.md.")
    return words
