"""The answer for samples or cells: the candidate clusterings, the levels picked from them, their tables and summary.

A *level* is one of the clusterings that are reported: the chosen one, a coarser one and a finer one.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted, has_or_have, listed, was_or_were
from clustrobust.data.batch import cluster_association
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.files import atomic
from clustrobust.io.sample_table import Traits
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.constraints import Constraints, eligible, within_limits
from clustrobust.selection.points import FEWEST_ITEMS, Points, Subset
from clustrobust.selection.verdicts import (
    CLUSTERS,
    GIVEN,
    GRADES,
    NO_STRUCTURE,
    NO_STRUCTURE_REASON,
    NOT_GIVEN_REASON,
    OTHER_LEVELS,
    STABLE,
    describe_grades,
    describe_merges,
    given_columns,
    given_headline,
    grade,
)

OBS_PREFIX = "clustrobust_"  # so that the columns of obs.tsv do not collide with the user's


@dataclass(frozen=True, eq=False)
class Clustering:
    """One candidate: an algorithm's clusters at one setting. Items are samples or cells."""

    algorithm: str
    run: str
    labels: Ints  # of the usable items: from 0 for the largest cluster, or UNCLUSTERED
    stability: Floats  # of each cluster
    confidence: Floats  # of each item
    reruns: Ints  # draws x usable items: the labels in each resample

    @property
    def resamples(self) -> int:
        return len(self.reruns)

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run}"

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels >= 0])

    @property
    def grades(self) -> list[str]:
        return list(map(grade, self.stability))

    def cluster_columns(self) -> dict[str, Any]:
        """Further columns for clusters.tsv."""
        return {}


@dataclass(frozen=True, eq=False)
class Given(Clustering):
    """The user's own clusters. Their `run` is the name of their column."""

    names: list[str]
    partners: Ints  # for each cluster, the one to merge it with, or -1
    columns: Mapping[str, Any]  # those that a candidate has too
    notes: list[str]

    @property
    def grades(self) -> list[str]:
        return list(map(grade, self.stability, self.partners < 0))

    def cluster_columns(self) -> dict[str, Any]:
        return {**self.columns, **given_columns(self.names, self.partners)}


class Verdict(NamedTuple):
    has_clusters: bool
    borderline: bool
    why: str  # the reason, for the summary
    evidence: str  # the measurements behind it, for the summary; blank if there are none
    # A row for each clustering, indexed by its position, the most preferred first. A `useful` one may become a level.
    candidates: pd.DataFrame


def rank_candidates(table: pd.DataFrame, *criteria: pd.Series) -> pd.DataFrame:
    """The rows sorted by the first criterion, highest first. Each later criterion breaks ties."""
    keys = pd.DataFrame(dict(enumerate(criteria)))
    return table.loc[keys.sort_values(list(keys.columns), ascending=False, kind="stable").index]


Kind = TypeVar("Kind", bound=Clustering)


def save_clusterings(path: Path, clusterings: Sequence[Clustering]) -> None:
    arrays = {
        f"{position}.{name}": value
        for position, clustering in enumerate(clusterings)
        for name, value in vars(clustering).items()
    }
    with atomic(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def load_clusterings(path: Path, kind: type[Kind]) -> list[Kind]:
    fields: dict[str, dict[str, Any]] = {}
    with np.load(path) as stored:
        for key, array in stored.items():
            position, name = key.split(".")
            fields.setdefault(position, {})[name] = array if array.ndim else array.item()
    return [kind(**arguments) for arguments in fields.values()]


def save_labels(path: Path, levels: Mapping[str, Any]) -> None:
    np.savez(path, **levels)


@dataclass(frozen=True, eq=False)
class Answer:
    points: Points
    batches: Traits  # named or not, each with a level for every sample or cell
    clusterings: Sequence[Clustering]
    verdict: Verdict
    picked: dict[str, int]  # each level's position in `clusterings`; empty if there is no structure
    given: Given | None = None  # in place of the picked levels

    @property
    def items(self) -> str:
        return self.points.items

    @property
    def data(self) -> Expression:
        return self.points.data

    @property
    def given_names(self) -> list[str]:
        return self.given.names if self.given else []

    @property
    def verdict_name(self) -> str:
        return CLUSTERS if self.verdict.has_clusters else NO_STRUCTURE

    @property
    def levels(self) -> dict[str, Clustering]:
        """The chosen level is always there, and has no clusters if nothing was picked."""
        labels, confidence = np.full(len(self.data.rows), UNCLUSTERED), np.full(len(self.data.rows), np.nan)
        chosen = self.given or Clustering("", "", labels, np.empty(0), confidence, np.empty((0, len(labels)), int))
        return {"chosen": chosen} | {level: self.clusterings[position] for level, position in self.picked.items()}

    @property
    def candidates(self) -> pd.DataFrame:
        table = self.verdict.candidates.drop(columns="useful")
        levels = {position: level for level, position in self.picked.items()}
        return table.assign(level=[levels.get(position, "") for position in table.index]).reset_index(drop=True)

    def shown(self, level: str) -> Clustering:
        """The clustering to draw: that level or, if nothing was picked, the best candidate."""
        return self.given or self.clusterings[self.picked.get(level, self.verdict.candidates.index[0])]

    def verdict_row(self) -> dict[str, Any]:
        """The dataset's row of tables/choice.tsv."""
        table = self.verdict.candidates
        row: dict[str, Any] = {"clusters": 0}
        if self.picked:
            (chosen,) = table.loc[[self.picked["chosen"]]].to_dict("records")
            row = {str(name): value for name, value in chosen.items()}
        elif self.given:
            row = {"algorithm": GIVEN, "run": self.given.run, "clusters": len(self.given.names), "method": GIVEN}
        if "p" in table:
            row["p"] = float(table["p"].min())
        return row | {"verdict": self.verdict_name, "borderline": "yes" if self.verdict.borderline else "no"}

    def labels(self, clustering: Clustering) -> Ints:
        """The labels of all items, including those that were filtered out."""
        labels = np.full(len(self.data.items), UNCLUSTERED)
        labels[self.data.rows] = clustering.labels
        return labels

    @property
    def labels_by_level(self) -> dict[str, Ints]:
        return {level: self.labels(clustering) for level, clustering in self.levels.items()}

    def clusters(self, clustering: Clustering) -> pd.DataFrame:
        """clusters.tsv. With several kinds of batch, a cluster's association is the highest of them."""
        labels, table = self.labels(clustering), cluster_table(clustering)
        associations = [cluster_association(labels, levels) for levels in self.batches.values()]
        highest = np.fmax.reduce([np.full(len(table), np.nan), *associations])
        position = list(table).index("label") if "label" in table else table.shape[1]
        table.insert(position, "batch_association", highest)
        return table

    def subset(self, cluster: int | str, level: str = "chosen") -> Subset:
        """The members of a cluster, to be divided. It is given by its number, or by the user's name for it."""
        clustering = self.levels[level]
        sizes, names = clustering.sizes, self.given_names
        if not len(sizes):
            raise InputError(f"--within: the {self.items} form no clusters, so there is none to divide.")
        if isinstance(cluster, str) and cluster in names:
            cluster = names.index(cluster) + 1
        if str(cluster) not in map(str, range(1, len(sizes) + 1)):
            raise InputError(f"--within: there is no cluster {cluster!r}. They are numbered from 1 to {len(sizes)}.")
        rows = self.data.rows[clustering.labels == int(cluster) - 1]
        if len(rows) < FEWEST_ITEMS[self.items]:
            raise InputError(
                f"--within: cluster {cluster} has {len(rows)} {self.items}, and dividing it needs at least "
                f"{FEWEST_ITEMS[self.items]}. Look at the finer level instead."
            )
        return Subset(rows, f"cluster {cluster} of {clustering.name}")

    def members(self, clustering: Clustering) -> pd.DataFrame:
        """members.tsv, with the same columns as for genes, of which `symbol` and `sign` are blank."""
        reasons = self.data.filter_reasons()
        unclustered = "an outlier, in no cluster" if self.picked else NO_STRUCTURE_REASON
        reasons[self.data.rows[clustering.labels < 0]] = NOT_GIVEN_REASON if self.given else unclustered
        columns = {"cluster": self._numbers(clustering), "sign": np.nan, "confidence": self._confidence(clustering)}
        return pd.DataFrame({"item": self.data.items, "symbol": "", **columns, "reason": reasons.tolist()})

    def memberships(self) -> pd.DataFrame:
        """Every candidate's clusters."""
        columns = {clustering.name: self._numbers(clustering) for clustering in self.clusterings}
        return pd.DataFrame({"item": self.data.items} | columns)

    def obs(self) -> pd.DataFrame:
        """The levels side by side, to join to the user's table."""
        levels = self.levels
        chosen = levels.pop("chosen")
        columns = {"cluster": self._numbers(chosen), "confidence": self._confidence(chosen)}
        columns |= {level: self._numbers(clustering) for level, clustering in levels.items()}
        return pd.DataFrame({"item": self.data.items} | {OBS_PREFIX + name: values for name, values in columns.items()})

    def _numbers(self, clustering: Clustering) -> pd.arrays.IntegerArray:
        """Cluster numbers as the tables have them: from 1, and missing for no cluster."""
        labels = self.labels(clustering)
        return pd.arrays.IntegerArray(labels + 1, labels < 0)

    def _confidence(self, clustering: Clustering) -> Floats:
        return pd.Series(clustering.confidence, self.data.rows).reindex(range(len(self.data.items))).to_numpy()


def cluster_table(clustering: Clustering) -> pd.DataFrame:
    numbers = np.arange(len(clustering.sizes))
    columns = {
        "cluster": numbers + 1,
        "size": clustering.sizes,
        "stability": clustering.stability,
        "grade": clustering.grades,
        "confidence": pd.Series(clustering.confidence).groupby(clustering.labels).mean().reindex(numbers).to_numpy(),
    }
    return pd.DataFrame(columns | clustering.cluster_columns())


def pick(verdict: Verdict, constraints: Constraints) -> dict[str, int]:
    """Each level's position: the best eligible candidate, and the best with fewer and with more clusters than it."""
    if not verdict.has_clusters and not constraints.take:
        return {}
    table = verdict.candidates
    choosable = eligible(table, constraints)
    if not constraints.take:
        choosable = choosable[choosable["clusters"] > 1]
    if choosable.empty:
        raise InputError(
            "No candidate has a number of clusters within the limits. Loosen --min-modules or --max-modules."
        )
    chosen_count = choosable["clusters"].iloc[0]
    counts = within_limits(table[table["useful"]], constraints)["clusters"]
    options = {
        "chosen": choosable.index,
        "coarser": counts.index[counts < chosen_count],
        "finer": counts.index[counts > chosen_count],
    }
    return {level: int(rows[0]) for level, rows in options.items() if len(rows)}


# The summary that `choose` prints. The report shows the same lines, and finds some by their heading.


def headline(answer: Answer) -> str:
    chosen = answer.levels["chosen"]
    if answer.given:
        return given_headline(chosen.grades, "cluster", answer.verdict.has_clusters)
    borderline = " (borderline)" if answer.verdict.borderline else ""
    within = f" within {answer.points.within}" if answer.points.within else ""
    if answer.verdict.has_clusters:
        return f"{counted(len(chosen.sizes), 'cluster')} of {answer.items}{within}{borderline}, from {chosen.name}"
    if answer.picked:
        return f"no structure{within}{borderline}; the clusters of {chosen.name} are given as requested"
    return f"no structure{within}{borderline}"


def explanation(answer: Answer) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences."""
    levels = answer.levels
    yield from _describe_grading(answer) if answer.given else _describe_choice(answer)
    yield "Input", _describe_input(answer)
    if answer.points.done:
        yield "Adjusted", " ".join(answer.points.done)
    if answer.picked or answer.given:
        yield "Clusters", _describe_clusters(answer)
        if _measured_grades(levels["chosen"]):
            yield "Confidence", _describe_confidence(levels["chosen"], answer.items)
    if answer.given:
        yield "Merge", describe_merges(answer.given.names, answer.given.partners, "cluster")
    for level, comparison in OTHER_LEVELS.items() if answer.picked else ():
        if level in levels:
            yield level.capitalize(), f"For {comparison} clusters, see {_describe_candidate(levels[level])}."
        else:
            yield level.capitalize(), f"No useful candidate has {comparison} clusters."
    yield from (("Warning", text) for text in [*answer.points.warnings, *(answer.given.notes if answer.given else ())])


def _describe_grading(answer: Answer) -> Iterator[tuple[str, str]]:
    best = answer.verdict.candidates.iloc[0]
    method = (
        f"The {answer.items} were resampled and clustered again with {counted(len(answer.clusterings), 'candidate')} "
        "(algorithms and settings). Each of your clusters is judged by the candidate that gives it back best."
    )
    yield "Why", f"Your clusters are from the column {answer.levels['chosen'].run!r}. {method}"
    if answer.verdict.has_clusters:
        yield (
            "Evidence",
            f"On its own, clustrobust finds {counted(best['clusters'], 'cluster')}, with {best['candidate']}.",
        )
    else:
        yield "Evidence", f"On its own, clustrobust finds no structure. {answer.verdict.why}"


def _describe_choice(answer: Answer) -> Iterator[tuple[str, str]]:
    verdict, levels = answer.verdict, answer.levels
    yield "Why", verdict.why
    if verdict.evidence:
        yield "Evidence", verdict.evidence
    if verdict.borderline and verdict.has_clusters:
        yield "Caution", "The evidence for these clusters is weak, so confirm them in other data."
    elif verdict.borderline:
        yield "Caution", "The data came close to passing the test, so more data may show clusters."
    if answer.picked and answer.picked["chosen"] != verdict.candidates.index[0]:
        yield "Taken", f"The results are those of {levels['chosen'].name}, the best candidate that your options allow."


def _describe_input(answer: Answer) -> str:
    noun = answer.items.removesuffix("s")
    text = f"{counted(len(answer.data.rows), noun)} were clustered on {answer.points.features}."
    for reason, filtered in answer.data.filtered_out.items():
        if answer.points.within and answer.points.within in reason:  # the headline says so
            continue
        if len(filtered) == 1:
            text += f" Another {noun} was filtered out, because {reason}."
        elif filtered:
            text += f" Another {counted(len(filtered), noun)} were filtered out, each because {reason}."
    return text


def _describe_clusters(answer: Answer) -> str:
    clustering, items = answer.levels["chosen"], answer.items
    if grades := _measured_grades(clustering):
        text = describe_grades(grades, items, clustering.resamples)
    else:
        text = "Stability and confidence were not measured, because there is only one cluster."
    if outliers := int(np.count_nonzero(clustering.labels < 0)):
        noun = items.removesuffix("s") if answer.given else f"outlying {items.removesuffix('s')}"
        text += f" {counted(outliers, noun)} {was_or_were(outliers)} put in no cluster."
    return text


def _describe_confidence(clustering: Clustering, items: str) -> str:
    noun, confident = items.removesuffix("s"), int(np.count_nonzero(clustering.confidence >= STABLE))
    return (
        f"{counted(confident, noun)} {has_or_have(confident)} a confidence of {STABLE} or more. Confidence is the "
        f"share of resamples in which a {noun} stays in its cluster."
    )


def _describe_candidate(clustering: Clustering) -> str:
    clusters, counts = counted(len(clustering.sizes), "cluster"), Counter(_measured_grades(clustering))
    if not counts:
        return f"{clustering.name} ({clusters})"
    if list(counts) == ["stable"]:
        return f"{clustering.name} ({clusters}, all stable)"
    return f"{clustering.name} ({clusters}: {listed(f'{counts[word]} {word}' for word in GRADES if counts[word])})"


def _measured_grades(clustering: Clustering) -> list[str]:
    return list(filter(None, clustering.grades))
