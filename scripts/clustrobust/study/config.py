"""A study: its config and sheet, checked in full before any job starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustrobust.errors import InputError
from clustrobust.study.bundle import ROOT
from clustrobust.study.datasets import Dataset, read_datasets
from clustrobust.study.layout import Layout
from clustrobust.study.listing import Algorithm, list_algorithms, list_readings
from clustrobust.study.schema import load_schema, unknown, validated


@dataclass(frozen=True)
class Study:
    config: dict[str, Any]  # defaults filled in
    layout: Layout
    datasets: list[Dataset]
    algorithms: list[Algorithm]
    readings: list[Algorithm]  # for the sensitivity target


def load_study(given: Mapping[str, Any], origin: str) -> Study:
    """`origin` says where the config came from, for messages."""
    # `--config` makes a boolean of True, but leaves true as text.
    flags = {key: value == "true" for key, value in given.items() if value in ("true", "false")}
    try:
        config = validated({**given, **flags}, load_schema("config"), "")
        _check_graph(config["graph"])
        folder = Path(config["plugin_folder"]).expanduser().absolute()
        algorithms = list_algorithms(config.get("algorithms"), config["settings"], folder)
        _check_per_algorithm_keys(config, list_algorithms(None, config["settings"], folder))
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    sheet = Path(config.get("datasets", ROOT / "config" / "paper.tsv")).expanduser()
    results = Path(config.get("results", Path("results", sheet.name.partition(".")[0]))).expanduser()
    if "{" in str(results) or "}" in str(results):
        raise InputError(f"{origin}: results: Snakemake reads braces, as in {results}, as a wildcard. Leave them out.")
    readings = list_readings(algorithms, config["settings"])
    return Study(config, Layout(results), read_datasets(sheet), algorithms, readings)


def _check_graph(graph: Mapping[str, Any]) -> None:
    if graph["scan_from"] > graph["scan_to"]:
        raise InputError("graph: scan_from is above scan_to. Swap them.")
    if graph["min_part"] <= graph["window"]:
        raise InputError("graph: min_part must exceed window.")


def _check_per_algorithm_keys(config: Mapping[str, Any], algorithms: list[Algorithm]) -> None:
    known = {algorithm.name: algorithm for algorithm in algorithms}
    for section, key in (("limits", "minutes_by_algorithm"), ("scorecard", "settings"), ("scorecard", "complexity")):
        for name in config[section][key]:
            if name not in known:
                raise InputError(f"{section}.{key}: {unknown('algorithm', name, known)}")
    for name, value in config["scorecard"]["settings"].items():
        validated({name: value}, {"properties": {name: known[name].method.value_schema}}, "scorecard.settings")
