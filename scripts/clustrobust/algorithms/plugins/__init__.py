"""Declaring a user's estimator or command as a method, from its entry in the config."""

import shlex
from collections.abc import Mapping
from typing import Any

from clustrobust._utils.schema import validated
from clustrobust.algorithms.method import Method
from clustrobust.errors import InputError

KINDS = ("estimator", "command")
IMPORT_PATH = {"pattern": r"^\w+(\.\w+)*[.:]\w+$"}
# Any other key is passed to the plug-in as a parameter.
KEYS = {
    "estimator": {  # an import path, a list of them for a Pipeline's steps or, from Python, the object itself
        **IMPORT_PATH,
        "minItems": 1,
        "items": {"type": "string", **IMPORT_PATH},
        "not": {"type": ["null", "number", "boolean", "object"]},
    },
    "command": {"type": ["string", "array"], "minItems": 1, "minLength": 1},
    "values": {},
    "vary": {},
    "label": {"type": "string"},
    "citation": {"type": "string", "default": ""},
    "gaps": {"enum": ["fill", "keep"], "default": "fill"},
    "unclustered": {"type": ["string", "integer"]},
    "counts_clusters": {"type": "boolean"},
    "memory_mb": {"type": "number", "exclusiveMinimum": 0},
    "threads": {"type": "integer", "minimum": 1, "default": 1},
}


def plugin_kind(settings: Mapping[str, Any]) -> str | None:
    return next((kind for kind in KINDS if kind in settings), None)


def declare_plugin(
    name: str, kind: str, settings: Mapping[str, Any], setting: str, values: list[Any], place: str
) -> tuple[Method, dict[str, Any]]:
    """The plug-in's Method, and the options that its sweep is given."""
    if all(kind in settings for kind in KINDS):
        raise InputError(f"{place}: give `estimator` or `command`, not both.")
    given = validated(settings, {"properties": KEYS}, place)
    if kind == "command":
        target: Any = _words(given[kind], place)
        implementation = " ".join(target)
    else:
        target = given[kind]
        is_pipeline = isinstance(target, list)
        implementation = f"Pipeline of {', '.join(target)}" if is_pipeline else str(target).replace(":", ".")
    method = Method(
        label=given.get("label", name),
        family="plug-in",
        setting=setting,
        setting_label=setting,
        values=values,
        value_schema={},
        sweep=f"clustrobust.algorithms.plugins.sweep:{kind}_sweep",
        implementation=implementation,
        citation=given["citation"],
        memory_mb=lambda shape: given.get("memory_mb", 200 + 80e-6 * shape.items * shape.samples),
        cpu_seconds=lambda shape: 0,
        max_threads=given["threads"],
        random="{seed}" in implementation if kind == "command" else "random_state" not in given,
    )
    fixed = {key: value for key, value in given.items() if key not in KEYS}
    options = {"vary": setting, "gaps": given["gaps"], "unclustered": given.get("unclustered")}
    return method, {kind: target, "fixed": fixed, **options}


def _words(command: str | list[Any], place: str) -> list[str]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    except ValueError as error:
        raise InputError(f"{place}: command: {error}. Close the quote, or give the command as a list.") from None
    for placeholder in ("{input}", "{output}"):
        if not any(placeholder in word for word in words):
            raise InputError(f"{place}: the command has no {placeholder}. See docs/how-to/plugins.md.")
    return words
