"""The paper's claims, tested on those of its datasets that a study has, where it follows the paper's protocol.

A claim about means or CVs is about all 24 datasets. On fewer it is tested only if the paper's own values for
those same datasets bear it out; otherwise even a perfect reproduction would fail.
"""

import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from clustrobust.algorithms.hierarchical import HIERARCHICAL, LINKAGES
from clustrobust.tables.protocol import GRAPH, SCAN, Protocol, Row, Scores
from clustrobust.tables.published import OTHER_ALGORITHMS, published_rows, published_value

Verdict = tuple[bool | None, int, str]  # None if not testable; how many datasets it rests on; the detail
Values = Mapping[str, Sequence[float]]
GROUPS = (HIERARCHICAL, "paraclique", *OTHER_ALGORITHMS)
VERDICT_WORDS = {True: "holds", False: "fails", None: "not testable"}

# The numbers in the paper's claims.
LINKAGE_FLOOR, HIGH_MEAN, LOW_MEAN = 0.72, 0.87, 0.5
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 0.80, 0.95
CLIQUE_DATASET, CLIQUE_THRESHOLD = "GDS772", 0.94
QT_DATASET = "GDS5010"
CLAIMS = (
    f"Every linkage scores above {LINKAGE_FLOOR} on every dataset",
    f"Hierarchical averages above {HIGH_MEAN}",
    f"Paraclique averages above {HIGH_MEAN}",
    f"All others average below {LOW_MEAN}",
    "Hierarchical has the lowest CV",
    "CLICK has the highest CV",
    f"Spectral thresholds lie in {LOWEST_THRESHOLD:.2f}-{HIGHEST_THRESHOLD:.2f}",
    f"{CLIQUE_DATASET} has nine maximum cliques at {CLIQUE_THRESHOLD}",
    f"QT does not finish on {QT_DATASET}",
)


def judge_claims(
    scores: Scores, tables: Mapping[str, Sequence[Row]], scanned: tuple[float, float], protocol: Protocol
) -> list[dict[str, Any]]:
    """Rows of the claims table, from R and from the rows of the graphs, cliques and robustness tables."""
    shared = [row["dataset"] for row in tables["graphs"] if row["dataset"] in published_rows()]
    scores = protocol.conforming(scores)

    def rows(table: str, step: str) -> list[Row]:
        return [
            row for row in tables[table] if row["dataset"] in shared and not protocol.departures(row["dataset"], step)
        ]

    def judged(verdict: Verdict, steps: Sequence[str], datasets: Sequence[str] = shared) -> dict[str, Any]:
        holds, count, detail = verdict
        if departures := protocol.described([name for name in datasets if name in shared], steps):
            detail = f"Left out because they depart from the paper's protocol: {departures}. {detail}"
        return {"verdict": VERDICT_WORDS[holds], "datasets": count, "detail": detail}

    linkages = judged(_every_linkage(scores), LINKAGES)
    hierarchical = judged(_on_means(scores, [HIERARCHICAL], lambda mean: mean > HIGH_MEAN), LINKAGES)
    paraclique = judged(_on_means(scores, ["paraclique"], lambda mean: mean > HIGH_MEAN), ["paraclique"])
    others = judged(_on_means(scores, OTHER_ALGORITHMS, lambda mean: mean < LOW_MEAN), OTHER_ALGORITHMS)
    thresholds = judged(_thresholds(rows("graphs", SCAN), scanned), [SCAN])
    cliques = judged(_nine_cliques(rows("graphs", GRAPH), tables["cliques"]), [GRAPH], [CLIQUE_DATASET])
    cvs = [judged(_on_cvs(scores, HIERARCHICAL, min), GROUPS), judged(_on_cvs(scores, "click", max), GROUPS)]
    qt = judged(_qt_unfinished(rows("robustness", "qt")), ["qt"], [QT_DATASET])
    verdicts = [linkages, hierarchical, paraclique, others, *cvs, thresholds, cliques, qt]
    return [{"claim": claim, **row} for claim, row in zip(CLAIMS, verdicts, strict=True)]


def claims_on_other_data(replication: Sequence[Row], sweeps: Sequence[Row]) -> list[dict[str, Any]]:
    """As `judge_claims`, for a study without the paper's datasets, from its replication and robustness tables."""
    rows = {row["algorithm"]: row for row in replication if not row["reading"] and row["mean"] is not None}

    def judged(algorithms: Sequence[str], judge: Callable[[list[Row]], tuple[bool, str]]) -> Verdict:
        if absent := [name for name in algorithms if name not in rows]:
            return None, 0, f"Needs results by the paper's protocol on several datasets for {', '.join(absent)}."
        holds, detail = judge([rows[name] for name in algorithms])
        for row in (rows[name] for name in algorithms if rows[name]["trivial"]):
            detail += f" R is trivially 1 for {row['algorithm']} on {row['trivial']} of {row['datasets']} datasets."
        return holds, min(rows[name]["datasets"] for name in algorithms), detail

    def on_means(algorithms: Sequence[str], passes: Callable[[float], bool]) -> Verdict:
        def judge(found: list[Row]) -> tuple[bool, str]:
            means = ", ".join(f"{row['algorithm']} {row['mean']:.3f}" for row in found)
            return all(passes(row["mean"]) for row in found), f"Ours: {means}."

        return judged(algorithms, judge)

    def on_cvs(expected: str, extreme: Callable[..., Row]) -> Verdict:
        def judge(found: list[Row]) -> tuple[bool, str]:
            row = extreme(found, key=lambda row: row["cv"])
            return row["algorithm"] == expected, f"Ours: {row['algorithm']}, with {row['cv']:.3f}."

        return judged(GROUPS, judge)

    def every_linkage(found: list[Row]) -> tuple[bool, str]:
        scored = (row for row in sweeps if row["algorithm"] in LINKAGES and row["robustness"] is not None)
        lowest = min(scored, key=lambda row: row["robustness"])
        detail = f"The lowest is {lowest['robustness']:.3f}, for {lowest['algorithm']} on {lowest['dataset']}."
        return lowest["robustness"] > LINKAGE_FLOOR, detail

    has_departed = any(rows.get(name, {}).get("departure") for name in LINKAGES)
    verdicts = [
        (None, 0, "Some datasets depart from the paper's protocol.")
        if has_departed
        else judged(LINKAGES, every_linkage),
        on_means([HIERARCHICAL], lambda mean: mean > HIGH_MEAN),
        on_means(["paraclique"], lambda mean: mean > HIGH_MEAN),
        on_means(OTHER_ALGORITHMS, lambda mean: mean < LOW_MEAN),
        on_cvs(HIERARCHICAL, min),
        on_cvs("click", max),
    ]
    verdicts += [(None, 0, "It is about the paper's own datasets.")] * (len(CLAIMS) - len(verdicts))
    return [
        {"claim": claim, "verdict": VERDICT_WORDS[holds], "datasets": count, "detail": detail}
        for claim, (holds, count, detail) in zip(CLAIMS, verdicts, strict=True)
    ]


def _paired(scores: Scores, algorithm: str) -> dict[str, tuple[float, float]]:
    """Our R and the paper's, on the datasets that have both."""
    return {
        dataset: (ours, published)
        for dataset, ours in scores.get(algorithm, {}).items()
        if ours is not None and dataset in published_rows() and (published := published_value(dataset, algorithm))
    }


def _every_linkage(scores: Scores) -> Verdict:
    found = [(pair[0], linkage, dataset) for linkage in LINKAGES for dataset, pair in _paired(scores, linkage).items()]
    count = len({dataset for _, _, dataset in found})
    lowest, linkage, dataset = min(found, default=(1.0, "", ""))
    absent = [name for name in LINKAGES if not _paired(scores, name)]
    if lowest > LINKAGE_FLOOR and absent:
        return None, count, f"No result for {', '.join(absent)}."
    return lowest > LINKAGE_FLOOR, count, f"The lowest is {lowest:.3f}, for {linkage} on {dataset}."


def _on_means(scores: Scores, algorithms: Sequence[str], passes: Callable[[float], bool]) -> Verdict:
    def judge(values: Values) -> tuple[bool, str]:
        means = {name: statistics.fmean(column) for name, column in values.items()}
        return all(map(passes, means.values())), ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())

    return _over_datasets(scores, algorithms, judge, fewest=1)


def _on_cvs(scores: Scores, expected: str, extreme: Callable[..., str]) -> Verdict:
    def judge(values: Values) -> tuple[bool, str]:
        cvs = {name: statistics.pstdev(column) / statistics.fmean(column) for name, column in values.items()}
        found = extreme(cvs, key=cvs.get)
        return found == expected, f"{found}, with {cvs[found]:.3f}"

    return _over_datasets(scores, GROUPS, judge, fewest=2)


def _over_datasets(
    scores: Scores, algorithms: Sequence[str], judge: Callable[[Values], tuple[bool, str]], fewest: int
) -> Verdict:
    pairs = {name: _paired(scores, name) for name in algorithms}
    count = len(set().union(*pairs.values()))
    if short := [name for name in algorithms if len(pairs[name]) < fewest]:
        return None, count, f"Needs results on at least {fewest} of the paper's datasets for {', '.join(short)}."
    holds, our_detail = judge({name: [ours for ours, _ in pairs[name].values()] for name in algorithms})
    holds_in_paper, paper_detail = judge({name: [paper for _, paper in pairs[name].values()] for name in algorithms})
    detail = f"Ours: {our_detail}. Published (digitised), same datasets: {paper_detail}."
    if not holds_in_paper:
        return None, count, f"{detail} The paper's own values do not meet the claim on these datasets alone."
    return holds, count, detail


def _thresholds(graphs: Sequence[Row], scanned: tuple[float, float]) -> Verdict:
    picks = [row["spectral_threshold"] for row in graphs if row.get("spectral_threshold") is not None]
    if not picks:
        return None, 0, "No scan gave a threshold."
    detail = f"Ours run from {min(picks):.2f} to {max(picks):.2f}."
    if scanned[0] >= LOWEST_THRESHOLD and scanned[1] <= HIGHEST_THRESHOLD:
        remedy = "The scan tried none outside; widen graph.scan_from and graph.scan_to."
        return None, len(picks), f"{detail} {remedy}"
    return min(picks) >= LOWEST_THRESHOLD and max(picks) <= HIGHEST_THRESHOLD, len(picks), detail


def _nine_cliques(graphs: Sequence[Row], cliques: Sequence[Row]) -> Verdict:
    at_threshold = any(row["dataset"] == CLIQUE_DATASET and row.get("threshold") == CLIQUE_THRESHOLD for row in graphs)
    for row in cliques:
        if at_threshold and row["dataset"] == CLIQUE_DATASET:
            return row["count"] == 9, 1, f"We find {row['count'] or 'too many to count'}, of size {row['size']}."
    return None, 0, f"Needs paraclique on {CLIQUE_DATASET} at {CLIQUE_THRESHOLD}."


def _qt_unfinished(sweeps: Sequence[Row]) -> Verdict:
    for row in sweeps:
        if (row["dataset"], row["algorithm"], row["status"]) == (QT_DATASET, "qt", "ok"):
            return False, 1, "Our exact QT finished. The claim is about the authors' program, not the method."
    return None, 0, f"Needs a finished QT sweep on {QT_DATASET}."
