"""What the page says of a study: its opening sentences, each sweep's summary, and every failure and warning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple

from clustrobust._utils.text import counted, listed
from clustrobust.metrics.recommendation import FOLLOWS_LEVEL
from clustrobust.plot.text import STATUS, decimal, share
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.replication import Replication
from clustrobust.report.tables import ReportTables, Row
from clustrobust.store.layout import key
from clustrobust.store.status import FAILURES

NEAR_SHUFFLED = 0.05  # an R that exceeds the shuffled data's by less than this is called about the same

PLACES = {
    "within seeds": "within our range over seeds",
    "within readings": "within our range over readings",
    "outside both": "outside both ranges",
    "outside seeds": "outside our range over seeds",
    "outside readings": "outside our range over readings",
}


# What the page shows of each sweep, and of each algorithm over all datasets.


def parts(cell: str | None) -> list[str]:
    """The warnings, notes or cautions that share one cell."""
    return cell.split(" | ") if cell else []


def _mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def by_dataset(results: ReportTables) -> dict[str, list[Row]]:
    """Each dataset's rows of the robustness table, joined with what the other tables say of the same sweep."""
    return {dataset: [_sweep(results, dataset, name) for name in results.algorithms] for dataset in results.datasets}


def _sweep(results: ReportTables, dataset: str, algorithm: str) -> Row:
    where = {"dataset": dataset, "algorithm": algorithm}
    runs = results.rows("runs", **where)
    advice = results.row("recommendations", **where)
    usable = results.row("datasets", dataset=dataset)["usable"]
    return results.row("robustness", **where) | {
        "fold": f"sweep/{dataset}/{algorithm}",
        "label": results.label(algorithm),
        "within_correlation": _mean(run["within_correlation"] for run in runs),
        "silhouette": _mean(run["silhouette"] for run in runs),
        "clustered": _mean(1 - run["unclustered"] / usable for run in runs),
        "shuffled": results.row("baseline", **where).get("robustness"),
        "baseline": results.row("baseline", **where),
        "advice": advice,
        "cautions": parts(advice.get("cautions")),
        "cautioned_runs": sum(bool(run["cautions"]) for run in runs),
        "run_cautions": [caution for run in runs for caution in parts(run["cautions"])],
    }


def overview(results: ReportTables, sweeps: dict[str, list[Row]]) -> list[Row]:
    """One row per algorithm, the highest mean R first. Its means are over the datasets on which it has an R."""
    rows = []
    for number, algorithm in enumerate(results.algorithms):
        scored = [row[number] for row in sweeps.values() if row[number]["robustness"] is not None]
        paired = [sweep for sweep in scored if sweep["shuffled"] is not None and sweep["runs"] > 1]
        summary = results.row("summary", algorithm=algorithm)
        rows.append(
            {name: summary.get(name) for name in ("mean", "ci_low", "ci_high", "shuffled_share")}
            | {
                name: _mean(sweep[name] for sweep in scored)
                for name in ("adjusted", "within_correlation", "silhouette", "clustered", "shuffled")
            }
            | {
                "label": results.label(algorithm),
                "datasets": len(scored),
                "mean_rank": results.row("ranking", algorithm=algorithm).get("mean_rank"),
                "gain_over_shuffled": _mean(sweep["robustness"] - sweep["shuffled"] for sweep in paired),
                "lost_baselines": [
                    status for sweep in scored if (status := sweep["baseline"].get("status", "ok")) != "ok"
                ],
                "varied_mean": _mean(sweep["robustness"] for sweep in scored if sweep["runs"] > 1),
                "single_runs": sum(sweep["runs"] == 1 for sweep in scored),
                "cautions": Counter(caution for sweep in scored for caution in sweep["run_cautions"]),
                "runs": sum(sweep["runs"] for sweep in scored),
                "cautioned_runs": sum(sweep["cautioned_runs"] for sweep in scored),
            }
        )
    return sorted(rows, key=lambda row: -(row["mean"] or 0))


# The sentences that open the page. They describe; none recommends an algorithm.


class Finding(NamedTuple):
    topic: str
    text: str
    section: str  # where the page says more


def sentences(results: ReportTables, overview: list[Row], replication: Replication | None) -> list[Finding]:
    # A sweep of one run scores 1 whatever it does, so it has no say in which is called the most stable.
    ranked = sorted((row for row in overview if row["varied_mean"] is not None), key=lambda row: -row["varied_mean"])
    found = [
        Finding("Stability", _stability(results, ranked, overview), "algorithms"),
        Finding("Stable is not the same as good", _quality(ranked), "algorithms"),
        Finding("Level or pattern", _level(results), "datasets"),
        Finding("On shuffled data", f"{_shuffled(ranked)} {_not_shuffled(results)}".strip(), "algorithms"),
        Finding("With other seeds", _seeds(results), "scores"),
        Finding("How sure the order is", _certainty(results, ranked), "algorithms"),
        Finding("Settings and cores", _settings(results), "datasets"),
        Finding("Against the paper", _paper(results), "paper"),
        Finding("A replication", replication.summary if replication else "", "replication"),
        Finding("What finished", _completion(results), "troubles" if failures(results) else "scores"),
    ]
    return [finding for finding in found if finding.text]


def failures(results: ReportTables) -> list[Row]:
    """The datasets that could not be used, then the sweeps of the others that gave no result, then failed baselines."""
    lost = [row | {"algorithm": ""} for row in results.rows("datasets")]
    sweeps = [row for row in results.rows("robustness") if row["dataset"] in results.usable_datasets]
    return [row | {"baseline": False} for row in lost + sweeps if row["status"] != "ok"] + _lost_baselines(results)


def _lost_baselines(results: ReportTables) -> list[Row]:
    """Those of sweeps that did finish on the real data."""
    finished = {(row["dataset"], row["algorithm"]) for row in results.rows("robustness", status="ok")}
    rows = [row for row in results.rows("baseline") if (row["dataset"], row["algorithm"]) in finished]
    return [row | {"baseline": True} for row in rows if row["status"] != "ok"]


def _stability(results: ReportTables, ranked: list[Row], overview: list[Row]) -> str:
    usable = len(results.usable_datasets)
    measure = "R" if usable == 1 else "mean R"
    # Algorithms whose R reads the same are named together, so that a tie crowns no winner.
    ties: dict[str, list[str]] = {}
    for row in ranked:
        count = row["datasets"] - row["single_runs"]
        partial = "" if count == usable else f" on {share(count, usable, 'dataset')}"
        ties.setdefault(decimal(row["varied_mean"]), []).append(row["label"] + partial)
    levels = [f"{listed(names)} ({measure} = {value})" for value, names in ties.items()]
    if not levels:
        text = "No algorithm gave an R over two settings or more, so this study says nothing about stability."
    elif len(levels) == 1:
        text = f"Robustness to a change of setting was measured for {levels[0]}."
    else:
        text = f"As settings changed, clusters changed least with {levels[0]} and most with {levels[-1]}."
    text += " Robustness R is 1 when a sweep (one algorithm on one dataset) pairs the same items at every setting."
    single = [f"{row['label']} on {counted(row['single_runs'], 'dataset')}" for row in overview if row["single_runs"]]
    if single:
        text += (
            f" Only one run was made for {listed(single)}. That scores 1 by definition: "
            "it is left out here, but counts in the means below."
        )
    return text


def _quality(ranked: list[Row]) -> str:
    if not ranked:
        return ""
    top = ranked[0]
    text = "R alone is no reason to choose an algorithm."
    if top["within_correlation"] is not None:
        within = decimal(top["within_correlation"])
        text += f" Over all its runs, items that {top['label']} put together have a mean |r| of {within}"
        text += "." if top["silhouette"] is None else f", and its mean silhouette is {decimal(top['silhouette'])}."
    for caution, count in top["cautions"].most_common(1):
        text += f" {top['label']} has a caution on {count} of its {counted(top['runs'], 'run')}: {caution}."
    measured = [row for row in ranked if row["within_correlation"] is not None]
    if len(measured) > 1:
        best = max(measured, key=lambda row: row["within_correlation"])
        text += (
            f" The most correlated clusters came from {best['label']} ({decimal(best['within_correlation'])}), "
            f"which clustered {best['clustered']:.0%} of the items."
        )
    return text


def _level(results: ReportTables) -> str:
    found = [row for row in results.rows("runs") if FOLLOWS_LEVEL in parts(row["cautions"])]
    if not found:
        return ""
    sweeps = len({(row["dataset"], row["algorithm"]) for row in found})
    datasets = list(dict.fromkeys(row["dataset"] for row in found))
    return (
        f"In {counted(sweeps, 'sweep')}, on {_named(datasets)}, some or all runs group genes mainly by how highly they "
        "are expressed. For methods on Euclidean distance, the line scale: rows in the config, or the flag "
        "--scale rows, groups them by pattern instead."
    )


def _named(datasets: list[str]) -> str:
    return listed(datasets) if len(datasets) <= 3 else counted(len(datasets), "dataset")


def _shuffled(ranked: list[Row]) -> str:
    compared = [row for row in ranked if row["gain_over_shuffled"] is not None]
    if not compared:
        return ""
    alike = [row["label"] for row in compared if row["gain_over_shuffled"] < NEAR_SHUFFLED]
    opening = "With each item's values shuffled, which destroys co-expression,"
    if not alike:
        return f"{opening} R fell by {NEAR_SHUFFLED} or more for every algorithm that could be compared."
    return (
        f"{opening} R fell by less than {NEAR_SHUFFLED}, or rose, for {listed(alike)}: there, R is no sign of biology."
    )


def _not_shuffled(results: ReportTables) -> str:
    labels = list(dict.fromkeys(results.label(row["algorithm"]) for row in _lost_baselines(results)))
    return f"A baseline gave no result for {listed(labels)}, so the comparison is incomplete." if labels else ""


def _seeds(results: ReportTables) -> str:
    seeds = {row["seed"] for row in results.rows("replicates")}
    ranged = [row for row in results.rows("robustness") if row["low"] is not None]
    if not seeds or not ranged:
        return ""
    widest = max(ranged, key=lambda row: row["high"] - row["low"])
    opening = f"Each algorithm that draws random numbers was run with {counted(len(seeds), 'seed')}."
    if widest["low"] == widest["high"]:
        return f"{opening} No R changed."
    return (
        f"{opening} R changed most for {results.label(widest['algorithm'])} on {widest['dataset']}, "
        f"from {decimal(widest['low'], 3)} to {decimal(widest['high'], 3)}."
    )


def _certainty(results: ReportTables, ranked: list[Row]) -> str:
    if len(ranked) < 2:
        return ""
    test = results.row("ranking")
    if test.get("p_value") is None:
        datasets = counted(len(results.usable_datasets), "dataset")
        return f"Too few complete datasets for a test: the order rests on {datasets}, and may differ on others."
    p = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
    verdict = "finds" if test["p_value"] < 0.05 else "does not show"
    return (
        f"A Friedman test over {counted(test['datasets'], 'dataset')} {verdict} that the algorithms differ in R ({p}). "
        "It does not say which two differ."
    )


def _settings(results: ReportTables) -> str:
    finished = len(results.rows("robustness", status="ok"))
    if not finished:
        return ""
    advised = [row for row in results.rows("recommendations") if row["run"]]
    text = f"A setting is suggested for {len(advised)} of {counted(finished, 'sweep')}"
    text += "." if len(advised) == finished else ". In the rest, every run has a caution."
    return f"{text} The items that depend least on the setting are the cores: groups that stay together in every run."


def _paper(results: ReportTables) -> str:
    if not results.rows("comparison"):
        return ""
    rows = [row for name in results.algorithms for row in results.rows("comparison", quantity=name)]
    rows = [row for row in rows if row["difference"] is not None]
    shared = [row["dataset"] for row in results.rows("published")]
    text = f"This study and the paper share {_named(shared)}."
    if rows:
        gaps = [abs(row["difference"]) for row in rows]
        worst = rows[gaps.index(max(gaps))]
        text += (
            f" Our R differs from its digitised values by a median of {median(gaps):.3f}, "
            f"and by at most {max(gaps):.3f} ({results.label(worst['quantity'])} on {worst['dataset']})."
        )
    if places := Counter(row["verdict"] for row in rows if row["verdict"]):
        counts = (f"{places[place]} lay {words}" for place, words in PLACES.items() if places[place])
        text += f" Of the published values, {listed(counts)}."
    if departures := dict.fromkeys(part for row in results.rows("comparison") for part in parts(row["departure"])):
        text += f" The study departs from the paper's protocol: {'; '.join(departures)}."
    if verdicts := Counter(row["verdict"] for row in results.rows("claims")):
        text += (
            f" Of the paper's {counted(verdicts.total(), 'claim')}, {verdicts['holds']} held, "
            f"{verdicts['fails']} failed and {verdicts['not testable']} could not be tested here."
        )
    if flagged := {row["dataset"] for row in results.rows("comparison") if row["flag"]}:
        text += f" Our correlation graph misses the paper's on {counted(len(flagged), 'dataset')}."
    return text


def _completion(results: ReportTables) -> str:
    usable, total = len(results.usable_datasets), len(results.datasets)
    sweeps = [row for row in results.rows("robustness") if row["dataset"] in results.usable_datasets]
    lost = Counter(STATUS[row["status"]] for row in sweeps if row["status"] != "ok")
    baselines = _lost_baselines(results)
    text = "" if usable == total else f"Only {share(usable, total, 'dataset')} could be used. "
    if lost:
        causes = listed(f"{count} {status}" for status, count in lost.items())
        text += f"{lost.total()} of {counted(len(sweeps), 'sweep')} gave no result ({causes}); means leave those out."
    else:
        which = " of those" * bool(text) + " of the real data" * bool(baselines and not text)
        text += f"Every sweep{which} finished ({len(sweeps)} of {len(sweeps)})."
    if baselines:
        text += f" On shuffled data, {counted(len(baselines), 'sweep')} gave no result."
    if undefined := sum(row["status"] == "ok" and row["robustness"] is None for row in sweeps):
        text += f" R is undefined for {counted(undefined, 'sweep')} in which no run put two items together."
    return text


# All that failed and every warning, which stand at the top of the page.


class Failure(NamedTuple):
    subject: str
    status: str
    reason: str
    logs: str  # the folder
    target: str  # the command that would retry it

    @property
    def can_be_retried(self) -> bool:
        return self.status in FAILURES


def study_failures(results: ReportTables, *, scorecard: bool, review: bool) -> Iterator[Failure]:
    for row in failures(results):
        subject = f"{results.label(row['algorithm'])} on " * bool(row["algorithm"]) + row["dataset"]
        logs = key(row["dataset"]) + ".shuffled" * row["baseline"]
        yield Failure(subject + ", shuffled" * row["baseline"], row["status"], row["reason"], logs, "run")
    for row in results.rows("graphs"):
        if row["status"] in FAILURES and row["dataset"] in results.usable_datasets:
            yield Failure(f"The graph of {row['dataset']}", row["status"], row["reason"], key(row["dataset"]), "run")
    for table, which in (("replicates", "seed {seed}"), ("sensitivity", "{label}"))[: 1 + review]:
        for row in results.rows(table):
            swept = results.row("robustness", dataset=row["dataset"], algorithm=row["algorithm"])
            if row["status"] != "ok" and swept["status"] == "ok":
                subject = f"{results.label(row['algorithm'])} on {row['dataset']}, {which.format_map(row)}"
                yield Failure(subject, row["status"], row["reason"], key(row["dataset"]), "run")
    for row in results.rows("perturbation") if scorecard else ():
        swept = results.row("robustness", dataset=row["dataset"], algorithm=row["algorithm"])
        if row["status"] in FAILURES and swept["status"] == "ok":
            subject = f"The scorecard of {results.label(row['algorithm'])} on {row['dataset']}"
            yield Failure(subject, row["status"], row["reason"], key(row["dataset"]), "scorecard")


def choice_failures(results: ReportTables, answers: Sequence[Answer]) -> Iterator[Failure]:
    for answer in answers:
        for name, status, reason in answer.outcome.missing:
            subject = f"Choosing for {answer.dataset}: {name}"
            yield Failure(subject, status, results.hide_paths(reason), key(answer.dataset), "choose")


def warnings_of(results: ReportTables, answers: Sequence[Answer], *, study: bool) -> list[tuple[str, str]]:
    """Each dataset's, from its preparation and on its clusters."""
    found = [
        (row["dataset"], text) for row in (results.rows("datasets") if study else ()) for text in parts(row["warnings"])
    ]
    for answer in answers:
        found += (
            (answer.dataset, text) for text in results.hide_paths(answer.outcome.prepared.metadata.get("warnings", []))
        )
        found += ((answer.dataset, text) for heading, text in answer.lines if heading == "Warning")
    return list(dict.fromkeys(found))
