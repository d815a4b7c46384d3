"""From a caller's arguments to the plain values that a config would hold."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import Any

import numpy as np

from clustrobust.algorithms.candidates import ITEMS
from clustrobust.choice.wishes import Wishes
from clustrobust.errors import InputError
from clustrobust.schema import load_schema, validated

SCHEMAS = {
    "seed": {"type": "integer", "minimum": 0},
    "threads": {"type": "integer", "minimum": 1},
    "top": {"type": "integer"},
    "min_samples": {"type": "integer", "minimum": 2},
    "threshold": {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
    "signed": {"type": "boolean"},
    "transpose": {"type": "boolean"},
    "id_column": {"type": "string"},
    "worksheet": {"type": "string"},
    "encoding": {"type": "string"},
    "decimal": {"enum": ["point", "comma"]},
    "items": {"enum": list(ITEMS)},
    "layer": {"type": "string"},
    "embedding": {"type": "string"},
    "algorithms": {"type": "array", "minItems": 1, "items": {"type": "string"}},
    "settings": {"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {"type": "object"}},
}


def checked(place: str, **arguments: Any) -> dict[str, Any]:
    """The arguments that are not None, as plain values that fit their schemas."""
    given = {name: plain(value) for name, value in arguments.items() if value is not None}
    return validated(given, {"properties": SCHEMAS}, place)


def listed(values: Any) -> Any:
    """A range, array or the like as a list, and a grid as a dict of lists. Anything else is for a schema to refuse."""
    if isinstance(values, Mapping):
        return {name: listed(inner) for name, inner in values.items()}
    if isinstance(values, str) or not isinstance(values, Iterable):
        return plain(values)
    return [value.tolist() if isinstance(value, np.ndarray) else plain(value) for value in values]


def texts(given: object) -> list[str] | None:
    """One value or several, as a list."""
    if given is None:
        return None
    return list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def refuse_nan(place: str, settings: Mapping[str, Any]) -> None:
    """NaN passes every bound of a schema."""
    for name, given in settings.items():
        if any(isinstance(value, float) and isnan(value) for value in (given if isinstance(given, list) else [given])):
            raise InputError(f"{place}: {name} is NaN. Give a number.")


def as_wishes(given: Mapping[str, Any]) -> Wishes:
    keys = load_schema("config")["properties"]["choose"]["properties"]
    schema = {"additionalProperties": False, "properties": {name: keys[name] for name in Wishes.__annotations__}}
    return Wishes(**validated({name: plain(own) for name, own in given.items() if own is not None}, schema, "choose"))


def item_limit(limits: Mapping[str, Any] | None) -> int:
    items = load_schema("config")["properties"]["limits"]["properties"]["items"]
    return validated(limits or {}, {"additionalProperties": False, "properties": {"items": items}}, "limits")["items"]
