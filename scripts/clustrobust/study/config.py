"""A study: its config, datasets, algorithms and method variants, checked in full before any job starts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from clustrobust._utils.schema import load_schema, unknown, validated
from clustrobust._utils.text import as_flag
from clustrobust.algorithms.candidates import candidate_algorithms, define_all
from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.hierarchical import HIERARCHICAL
from clustrobust.algorithms.plan import Plan
from clustrobust.algorithms.registry import FOR_CELLS, MODULES, built_ins
from clustrobust.errors import InputError
from clustrobust.installation import ROOT
from clustrobust.io.geo.accessions import cached_file
from clustrobust.io.sample_table import label_file
from clustrobust.selection.constraints import CONSTRAINTS, inapplicable_options
from clustrobust.store.layout import REPLICATE, SHUFFLED, Layout, claim_name, has_braces, key, replicate_key
from clustrobust.study.datasets import ANNOTATIONS, Dataset, read_datasets

VARIANT_SUFFIX = ".reading"  # ends the key of a method variant whose name the user has given to an algorithm
PAPER_SHEET = ROOT / "config" / "paper.tsv"
REVIEW_REPLICATES = 5


@dataclass(frozen=True)
class Study:
    """Datasets and algorithms go by their keys, which are the workflow's wildcards."""

    config: dict[str, Any]  # defaults filled in
    layout: Layout
    sheet: Path
    datasets: dict[str, Dataset]
    algorithms: dict[str, Algorithm]
    variants: dict[str, Algorithm]  # for the sensitivity target
    candidates: dict[str, Algorithm]  # for the choose target

    def dataset(self, key: str) -> Dataset:
        """For the baseline's shuffled copy, the original."""
        return self.datasets[key.removesuffix(SHUFFLED)]

    def algorithm(self, key: str) -> Algorithm:
        """For a further replicate, the algorithm that it repeats."""
        key = key.partition(REPLICATE)[0]
        return self.algorithms.get(key) or self.variants[key]

    def seed(self, algorithm_key: str) -> int:
        """Each further replicate takes the next one."""
        return self.config["seed"] + int(algorithm_key.partition(REPLICATE)[2] or 1) - 1

    @property
    def replicate_count(self) -> int:
        return self.config.get("replicates", REVIEW_REPLICATES if self.config["review"] else 1)

    @property
    def replicates(self) -> list[str]:
        """The keys of the further replicates."""
        repeated = [key for key, algorithm in self.algorithms.items() if algorithm.uses_seed]
        return [replicate_key(key, number) for key in repeated for number in range(2, self.replicate_count + 1)]

    def title(self, rule: str, dataset: str = "", algorithm: str = "", candidate: str = "", **wildcards: str) -> str:
        """A job's name in messages."""
        subject = self.dataset(dataset).name if dataset else "study"
        if dataset.endswith(SHUFFLED):
            subject += " (shuffled)"
        listed = self.algorithm(algorithm) if algorithm else self.candidates.get(candidate)
        if REPLICATE in algorithm:
            rule += f" with seed {self.seed(algorithm)}"
        return f"{subject}: {listed.name}, {rule}" if listed else f"{subject}: {rule}"

    def source_file(self, key: str) -> Path:
        dataset = self.datasets[key]
        if dataset.accession:
            return cached_file(self.geo_cache, dataset.accession)
        return dataset.path or self.layout.work / key / "generated.tsv"

    def symbols_file(self, key: str) -> Path | None:
        dataset = self.datasets[key]
        return cached_file(self.geo_cache, dataset.platform) if dataset.platform else dataset.symbols_path

    def annotation(self, key: str, kind: str) -> Path | None:
        """The dataset's own `gene_sets` or `sample_table`, or else the study's."""
        shared = self.config["choose"].get(kind)
        return self.datasets[key].annotations.get(kind, Path(shared).expanduser() if shared else None)

    def is_of_cells(self, key: str) -> bool:
        return self.items == "cells" or self.datasets[key].holds_cells

    def labels(self, key: str) -> list[str]:
        """The files and columns that clusters of samples or cells are compared with."""
        table = self.annotation(key, "sample_table")
        return [*([str(table)] if table else []), *self.listed("labels")]

    @cached_property
    def user_files(self) -> set[Path]:
        """The data and all that comes with them, as far as they are not downloaded or generated."""
        files = [path for dataset in self.datasets.values() for path in (dataset.path, dataset.symbols_path)]
        files += (self.annotation(key, kind) for key in self.datasets for kind in ANNOTATIONS)
        return {*filter(None, files), *(file for key in self.datasets for file in self.label_files(key))}

    def label_files(self, key: str) -> list[Path]:
        return [*filter(None, map(label_file, self.labels(key))), *self.batch_files, *self.cluster_files]

    @property
    def batch_files(self) -> list[Path]:
        return list(filter(None, map(label_file, self.listed("batch"))))

    @property
    def cluster_files(self) -> list[Path]:
        return list(filter(None, map(label_file, self.listed("clusters"))))

    def applicable(self, option: str) -> Any:
        """An option of `choose`, or None if it is not set or does not apply to what is clustered."""
        return None if inapplicable_options(self.items, [option]) else self.config["choose"].get(option)

    @property
    def within(self) -> dict[str, Any] | None:
        """The `cluster` to divide, and the constraints that pick the clustering that it is from."""
        within = self.applicable("within")
        return {"cluster": within} if isinstance(within, int) else within

    def listed(self, option: str) -> list[str]:
        """An option of `choose` that takes one name or several."""
        named = self.config["choose"].get(option, [])
        return [named] if isinstance(named, str) else named

    @property
    def items(self) -> str:
        return self.config["choose"]["items"]

    @property
    def inapplicable_options(self) -> list[str]:
        """The options of `choose` that do not apply to what is clustered. A folder remembers them from earlier runs."""
        unfit = [name for name in self.config.get("algorithms", []) if key(name) not in self.candidates]
        return [*map(as_flag, inapplicable_options(self.items, self.config["choose"])), *unfit]

    @property
    def constraints(self) -> dict[str, Any]:
        return {name: value for name, value in self.config["choose"].items() if name in CONSTRAINTS}

    @property
    def geo_cache(self) -> Path:
        return Path(self.config["geo"]["cache"]).expanduser()

    @property
    def plugin_folder(self) -> Path:
        return Path(self.config["plugin_folder"]).expanduser().absolute()

    @property
    def scanned_thresholds(self) -> list[float]:
        first, last = (round(100 * self.config["graph"][end]) for end in ("scan_from", "scan_to"))
        return [hundredths / 100 for hundredths in range(first, last + 1)]


def results_folder(config: Mapping[str, Any]) -> Path:
    name = Path(config.get("datasets", PAPER_SHEET)).name.partition(".")[0]
    return Path(config.get("results", Path("results", name))).expanduser()


def load_study(given: Mapping[str, Any], origin: str) -> Study:
    """`origin` says where the config came from, for messages."""
    given = _with_booleans(given)
    if isinstance(given.get("graph"), Mapping):
        given["graph"] = _with_booleans(given["graph"])
    with _errors_from(origin):
        _refuse_sheet_columns(given)
        config = validated(given, load_schema("config"), "")
        config["baseline"] |= config["review"]
        _check_graph(config["graph"])
        known = _define_algorithms(config["settings"])
        _check_per_algorithm_keys(config, known)
    sheet = Path(config.get("datasets", PAPER_SHEET)).expanduser()
    results = results_folder(config)
    if has_braces(str(results)):
        raise InputError(f"{origin}: results: Snakemake reads braces, as in {results}, as a wildcard. Leave them out.")
    datasets, names = read_datasets(sheet, {"scale": config["scale"]}), config.get("algorithms")
    if all(dataset.holds_cells for dataset in datasets.values()):
        config["choose"]["items"] = given.get("choose", {}).get("items", "cells")
    of_cells = config["choose"]["items"] == "cells"
    if of_cells:
        config["graph"]["enabled"] = given.get("graph", {}).get("enabled", False)
    with _errors_from(origin):
        algorithms = _algorithms_to_run(names, known, config["graph"]["enabled"], of_cells)
    variants = _list_variants(algorithms.values(), config["settings"])
    choose = config["choose"]
    takes = [part.get("take") for part in (choose, choose.get("within")) if isinstance(part, Mapping)]
    candidates = {
        key(algorithm.name): algorithm
        for algorithm in candidate_algorithms(config["settings"], names, choose["items"], takes)
    }
    return Study(config, Layout(results), sheet, datasets, algorithms, variants, candidates)


def _define_algorithms(settings: Mapping[str, Any]) -> dict[str, Algorithm]:
    """The built-in algorithms and those that `settings` adds, by name."""
    taken = {HIERARCHICAL: HIERARCHICAL}  # the linkages' mean
    known = define_all(settings)
    for name in known:
        claim_name(name, taken, "settings")
    return known


def _algorithms_to_run(
    names: Sequence[str] | None, known: Mapping[str, Algorithm], graph: bool, of_cells: bool
) -> dict[str, Algorithm]:
    """The named algorithms, by key. The default is the paper's (for cells, Leiden) and all that the user defines."""
    taken: dict[str, str] = {}
    for name in names or ():
        claim_name(name, taken, "algorithms")
        if name not in known:
            raise InputError(f"algorithms: {unknown('algorithm', name, known)}")
        if known[name].method.needs_graph and not graph:
            raise InputError(
                f"algorithms: {name} needs the graph. Leave it out, or give --graph (graph.enabled: true)."
            )
    standard = [FOR_CELLS] if of_cells else MODULES
    usual = [name for name in known if name in standard or name not in built_ins() or known[name].method_name != name]
    return {key(name): known[name] for name in names or usual if graph or not known[name].method.needs_graph}


def _list_variants(algorithms: Iterable[Algorithm], settings: Mapping[str, Any]) -> dict[str, Algorithm]:
    """The method variants of the study's built-in algorithms, by key. Each is its algorithm with other options."""
    listed = yaml.safe_load((ROOT / "config" / "sensitivity.yaml").read_text(encoding="utf-8"))["settings"]
    plans = {algorithm.name: algorithm.plan for algorithm in algorithms if algorithm.name in MODULES}
    taken = {name.casefold() for name in settings}
    variants = {}
    for name, variant in listed.items():
        method = variant["method"]
        if method in plans and _applies(variant, plans[method]):
            algorithm = define(name, {**settings.get(method, {}), **variant}, "config/sensitivity.yaml")
            suffix = VARIANT_SUFFIX if name.casefold() in taken else ""
            variants[key(name) + suffix] = algorithm
    return variants


def _applies(variant: Mapping[str, Any], plan: Plan) -> bool:
    """Not if it sets an option that the study varies, or gives values for a setting that is not all that varies."""
    return variant.keys().isdisjoint(plan.varied) and ("values" not in variant or plan.varied == [plan.setting])


@contextmanager
def _errors_from(origin: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def _with_booleans(given: Mapping[str, Any]) -> dict[str, Any]:
    """`snakemake --config` leaves true and false as text."""
    words = ("true", "false", "True", "False")
    return {name: value.lower() == "true" if value in words else value for name, value in given.items()}


def _refuse_sheet_columns(given: Mapping[str, Any]) -> None:
    columns = load_schema("sheet")["properties"].keys() - load_schema("config")["properties"].keys()
    for name in sorted(columns.intersection(given) - {"dataset", "source", "organism", *ANNOTATIONS}):
        raise InputError(f"{name} is a column of the dataset sheet, or the flag {as_flag(name)}. Move it there.")


def _check_graph(graph: Mapping[str, Any]) -> None:
    if graph["scan_from"] > graph["scan_to"]:
        raise InputError("graph: scan_from is above scan_to. Swap them.")
    if graph["min_part"] <= graph["window"]:
        raise InputError("graph: min_part must exceed window.")


def _check_per_algorithm_keys(config: Mapping[str, Any], known: Mapping[str, Algorithm]) -> None:
    for section, part in (("limits", "minutes_by_algorithm"), ("scorecard", "settings"), ("scorecard", "complexity")):
        for name in config[section][part]:
            if name not in known:
                raise InputError(f"{section}.{part}: {unknown('algorithm', name, known)}")
    for name, value in config["scorecard"]["settings"].items():
        validated({name: value}, {"properties": {name: known[name].method.value_schema}}, "scorecard.settings")
