"""The algorithms of a study: each name, with the method behind it and its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from clustrobust.algorithms.method import Method
from clustrobust.algorithms.registry import MODULES
from clustrobust.errors import InputError
from clustrobust.study import plugins
from clustrobust.study.bundle import ROOT
from clustrobust.study.declarations import declaration
from clustrobust.study.layout import key
from clustrobust.study.names import claim_name
from clustrobust.study.schema import unknown, validated


@dataclass(frozen=True)
class Algorithm:
    name: str
    label: str
    method_name: str
    module: str
    method: Method
    values: list[Any]
    scalable: bool  # the values are the method's defaults, which may be scaled to a small dataset
    options: dict[str, Any]
    own_code: str = ""  # hash of a plug-in's code

    @property
    def key(self) -> str:
        return key(self.name)


def list_algorithms(names: Sequence[str] | None, settings: Mapping[str, Any], folder: Path) -> list[Algorithm]:
    defined = {name: _resolve(name, given, folder) for name, given in settings.items()}
    known = list(dict.fromkeys([*MODULES, *defined]))
    taken = {"hierarchical": "hierarchical"}  # the linkages' mean
    for name in names or known:
        claim_name(name, taken, "algorithms")
        if name not in known:
            raise InputError(f"algorithms: {unknown('algorithm', name, known)}")
    return [defined.get(name) or _resolve(name, {}, folder) for name in names or known]


def list_readings(algorithms: Sequence[Algorithm], settings: Mapping[str, Any]) -> list[Algorithm]:
    """The other readings of the study's built-in algorithms: each is that algorithm, listed again."""
    readings = yaml.safe_load((ROOT / "config" / "sensitivity.yaml").read_text(encoding="utf-8"))["settings"]
    methods = {algorithm.name for algorithm in algorithms if algorithm.name == algorithm.method_name}
    return [
        _built_in(name, {**settings.get(reading["method"], {}), **reading}, "config/sensitivity.yaml")
        for name, reading in readings.items()
        if reading["method"] in methods
    ]


def _resolve(name: str, given: Mapping[str, Any], folder: Path) -> Algorithm:
    place = f"settings.{name}"
    kind = plugins.plugin_kind(given)
    if kind is None:
        return _built_in(name, given, place)
    if name in MODULES:
        raise InputError(f"{place}: the name collides with a built-in algorithm. Give the plug-in another.")
    method, options = plugins.declare(name, kind, given, place)
    own_code = plugins.own_code_hash(options, folder)
    return Algorithm(
        name, method.label, kind, plugins.MODULES[kind], method, list(method.values), False, options, own_code
    )


def _built_in(name: str, given: Mapping[str, Any], place: str) -> Algorithm:
    method_name = given.get("method", name)
    if not isinstance(method_name, str) or method_name not in MODULES:
        advice = "" if "method" in given else " A new name needs a `method`, an `estimator` or a `command`."
        raise InputError(f"{place}: {unknown('algorithm', method_name, MODULES)}{advice}")
    if name in MODULES and name != method_name:
        raise InputError(f"{place}: the name collides with a built-in algorithm. List {method_name} under another.")
    method = declaration(MODULES[method_name])
    keys = {
        "method": {},
        "label": {"type": "string", "default": method.label if name == method_name else name},
        "values": {"type": "array", "minItems": 1, "uniqueItems": True, "items": method.value_schema},
        **method.options,
    }
    filled = validated(given, {"additionalProperties": False, "properties": keys}, place)
    options = {option: filled[option] for option in method.options}
    values = filled.get("values", list(method.values))
    return Algorithm(
        name, filled["label"], method_name, MODULES[method_name], method, values, "values" not in given, options
    )
