"""Where a study departs from the paper's protocol. Only sweeps that follow it can test the paper's claims."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from clustrobust._utils.schema import load_schema
from clustrobust.algorithms.hierarchical import HIERARCHICAL, LINKAGES
from clustrobust.algorithms.plan import FITTED
from clustrobust.data.normalize import CONTRADICTED
from clustrobust.store.columns import CELL_TRANSFORMS
from clustrobust.tables.item_nouns import nouns_for
from clustrobust.tables.published import PAPER_ALGORITHMS, published_rows, published_value

Row = Mapping[str, Any]
Scores = Mapping[str, Mapping[str, float | None]]  # algorithm -> dataset -> R
GRAPH, SCAN = "graph", "scan"  # steps that can depart from the protocol, as an algorithm can


class Protocol:
    """A study's departures. The rows of its datasets and algorithms must still have the key `changed`."""

    def __init__(self, tables: Mapping[str, Sequence[Row]], graph: Row) -> None:
        self._of_dataset = {row["dataset"]: list(_dataset_departures(row)) for row in tables["datasets"]}
        self._nouns = {row["dataset"]: nouns_for(row.get("transform")) for row in tables["datasets"]}
        self._of_graph = {row["dataset"]: list(_graph_departures(row)) for row in tables["graphs"]}
        self._of_step = {row["algorithm"]: row["changed"] for row in tables["algorithms"]}
        self._of_step[GRAPH] = _changed_options(graph, ["signed"])
        self._of_step[SCAN] = _changed_options(graph, ["signed", "window", "min_part", "centre"])
        fitted = (row for row in tables["robustness"] if any(note.startswith(FITTED) for note in row["notes"]))
        self._fitted = {(row["dataset"], row["algorithm"]) for row in fitted}

    def departures(self, dataset: str, step: str) -> list[str]:
        """`step` is an algorithm, HIERARCHICAL, GRAPH or SCAN."""
        if step == HIERARCHICAL:
            return list(dict.fromkeys(found for linkage in LINKAGES for found in self.departures(dataset, linkage)))
        found = [*self._of_dataset[dataset], *self._of_step.get(step, [])]
        if step == "paraclique":
            found += [*self._of_step[GRAPH], *self._of_graph[dataset]]
        if (dataset, step) in self._fitted:
            found.append(f"too few {self._nouns[dataset].row}s for the paper's numbers of clusters")
        return found

    def described(self, datasets: Iterable[str], steps: Sequence[str]) -> str:
        """Such as "top 500 on GDS507, GDS777"; empty if none departs."""
        places: dict[str, dict[str, None]] = {}
        for dataset in datasets:
            for departure in (found for step in steps for found in self.departures(dataset, step)):
                places.setdefault(departure, {})[dataset] = None
        return "; ".join(f"{departure} on {', '.join(where)}" for departure, where in places.items())

    def conforming(self, scores: Scores) -> Scores:
        """The R of each of the paper's algorithms, on the datasets on which it followed the protocol."""
        return {
            algorithm: {
                name: value for name, value in scores[algorithm].items() if not self.departures(name, algorithm)
            }
            for algorithm in PAPER_ALGORITHMS
            if algorithm in scores
        }


def _dataset_departures(row: Row) -> Iterator[str]:
    yield from row["changed"]
    transform = row.get("transform")
    if transform in CELL_TRANSFORMS:
        yield "single cells"
    elif transform in ("log2p1", "logcpm") or (
        row.get("transform_reason") == "requested" and any(text.startswith(CONTRADICTED) for text in row["warnings"])
    ):
        yield f"transform {transform}"


def _graph_departures(row: Row) -> Iterator[str]:
    published = published_value(row["dataset"], "threshold") if row["dataset"] in published_rows() else None
    if row["threshold"] not in (None, published, row["spectral_threshold"]):
        yield f"threshold {row['threshold']:g}"


def _changed_options(graph: Row, names: Sequence[str]) -> list[str]:
    options = load_schema("config")["properties"]["graph"]["properties"]
    return [f"graph.{name} {str(graph[name]).lower()}" for name in names if graph[name] != options[name]["default"]]
