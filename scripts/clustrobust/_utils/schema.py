"""Checking configs and sheets against JSON Schemas, with messages that name what is wrong."""

import copy
import difflib
import functools
from collections.abc import Collection, Mapping
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from clustrobust.errors import InputError
from clustrobust.installation import ROOT


@functools.cache
def load_schema(name: str) -> dict[str, Any]:
    return yaml.safe_load((ROOT / "workflow" / "schemas" / f"{name}.schema.yaml").read_text(encoding="utf-8"))


def validated(content: Mapping[str, Any], schema: Mapping[str, Any], place: str) -> dict[str, Any]:
    """`content` with the schema's defaults filled in. `place` begins any error message."""
    errors = list(Draft202012Validator(schema).iter_errors(content))
    if errors:
        # A misspelt key also makes a required one go missing, and is the more useful to hear of.
        error = min(errors, key=lambda error: error.validator != "additionalProperties")
        path = ".".join(str(part) for part in error.absolute_path)
        raise InputError(": ".join(filter(None, [place, path, _explain(error)])))
    return _with_defaults(content, schema)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    close = difflib.get_close_matches(str(name).lower(), known, n=1)
    hint = f"Did you mean {close[0]!r}? " if close else ""
    return f"unknown {kind} {name!r}. {hint}Choose from: {', '.join(known)}."


def _explain(error: ValidationError) -> str:
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        return unknown("key", next(key for key in error.instance if key not in known), known)
    if error.validator == "enum":
        return unknown("value", error.instance, [str(choice) for choice in error.validator_value])
    return f"{error.message}. See config/README.md."


def _with_defaults(content: Any, schema: Mapping[str, Any]) -> Any:
    if schema.get("type") == "integer":
        return int(content)  # JSON Schema takes 3.0 for an integer
    if schema.get("type") == "array" and "items" in schema:
        return [_with_defaults(entry, schema["items"]) for entry in content]
    if "properties" not in schema or not isinstance(content, Mapping):
        return content
    keys = schema["properties"]
    filled = {key: copy.deepcopy(part["default"]) for key, part in keys.items() if "default" in part} | dict(content)
    return {key: _with_defaults(value, keys.get(key, {})) for key, value in filled.items()}
