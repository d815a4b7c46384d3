"""What the page says about a study: a summary of each sweep, the opening findings, and all failures and warnings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple

from clustrobust._utils.text import counted, listed
from clustrobust.files import LIST_SEPARATOR
from clustrobust.metrics.ranking import is_trivial, qualifiers, rank_key
from clustrobust.metrics.recommendation import FOLLOWS_LEVEL
from clustrobust.plot.text import STATUS, decimal, share
from clustrobust.report.page.answers import WARNING, Answer
from clustrobust.report.page.replication import Replication
from clustrobust.report.tables import ReportTables, Row
from clustrobust.selection.verdicts import SIGNIFICANT
from clustrobust.store.layout import SHUFFLED, key
from clustrobust.store.status import FAILURES
from clustrobust.tables.claims import claims_on_other_data
from clustrobust.tables.published import USED_FOR_DEFAULTS

MEANS = ("within_correlation", "silhouette", "clustered", "shuffled")  # over each algorithm's datasets
NEAR_SHUFFLED = 0.05  # an R that exceeds the shuffled data's by less than this is called about the same

# The comparison table's verdicts, in the page's words.
RANGE_VERDICTS = {
    "within seeds": "within our range over seeds",
    "within readings": "within our range over method variants",
    "outside both": "outside both ranges",
    "outside seeds": "outside our range over seeds",
    "outside readings": "outside our range over method variants",
}


# What the page shows of each sweep, and of each algorithm over all datasets.


def parts(cell: str | None) -> list[str]:
    """The warnings, notes or cautions that share one cell of a table."""
    return cell.split(LIST_SEPARATOR) if cell else []


def _mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def by_dataset(results: ReportTables) -> dict[str, list[Row]]:
    """Each dataset's rows of the robustness table, joined with what the other tables say of the same sweep."""
    return {dataset: [_sweep(results, dataset, name) for name in results.algorithms] for dataset in results.datasets}


def _sweep(results: ReportTables, dataset: str, algorithm: str) -> Row:
    where = {"dataset": dataset, "algorithm": algorithm}
    runs = results.rows("runs", **where)
    advice = results.row("recommendations", **where)
    usable = results.row("datasets", dataset=dataset)["usable"]
    row = results.row("robustness", **where)
    return row | {
        "is_trivial": is_trivial(row["robustness"]),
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
    """One row per algorithm, in order of rank. Its means are over the datasets on which it has an R."""
    rows = []
    for number, algorithm in enumerate(results.algorithms):
        scored = [row[number] for row in sweeps.values() if row[number]["robustness"] is not None]
        paired = [sweep for sweep in scored if sweep["shuffled"] is not None and sweep["runs"] > 1]
        baseline_statuses = [sweep["baseline"].get("status", "ok") for sweep in scored]
        summary = results.row("summary", algorithm=algorithm)
        rows.append(
            {name: summary.get(name) for name in ("mean", "ci_low", "ci_high", "shuffled_share")}
            | {name: _mean(sweep[name] for sweep in scored) for name in MEANS}
            | {"measured_on": {name: sum(sweep[name] is not None for sweep in scored) for name in MEANS}}
            | qualifiers(scored, algorithm, results.datasets)
            | {
                "label": results.label(algorithm),
                "datasets": len(scored),
                "mean_rank": results.row("ranking", algorithm=algorithm).get("mean_rank"),
                "gain_over_shuffled": _mean(sweep["robustness"] - sweep["shuffled"] for sweep in paired),
                "failed_baselines": [status for status in baseline_statuses if status != "ok"],
                "varied_mean": _mean(sweep["robustness"] for sweep in scored if not sweep["is_trivial"]),
                "single_runs": sum(sweep["runs"] == 1 for sweep in scored),
                "cautions": Counter(caution for sweep in scored for caution in sweep["run_cautions"]),
                "all_runs": sum(sweep["runs"] for sweep in scored),
                "cautioned_runs": sum(sweep["cautioned_runs"] for sweep in scored),
            }
        )
    return sorted(rows, key=rank_key)


# The findings that open the page. They describe the results, and never recommend an algorithm.


def claims(results: ReportTables) -> list[Row]:
    """The paper's claims, on its own datasets if the study has any. Empty if none can be tested on other data."""
    if rows := results.rows("claims"):
        return rows
    rows = claims_on_other_data(results.rows("replication"), results.rows("robustness"))
    return rows if any(row["datasets"] for row in rows) else []


class Finding(NamedTuple):
    topic: str
    text: str
    section: str  # where the page says more


def sentences(results: ReportTables, overview: list[Row], replication: Replication | None) -> list[Finding]:
    # A trivial R says nothing about an algorithm, so it does not count towards this ranking.
    ranked = sorted((row for row in overview if row["varied_mean"] is not None), key=lambda row: -row["varied_mean"])
    found = [
        Finding("Robustness", _robustness(results, ranked, overview), "algorithms"),
        Finding("Cluster quality", _quality(results, ranked), "algorithms"),
        Finding("Expression level", _level(results), "datasets"),
        Finding("On shuffled data", f"{_shuffled(results, ranked)} {_not_shuffled(results)}".strip(), "algorithms"),
        Finding("With other seeds", _seeds(results), "scores"),
        Finding("How certain the ranking is", _certainty(results, ranked), "algorithms"),
        Finding("Settings and cores", _settings(results), "datasets"),
        Finding("Comparison with the paper", _paper(results), "paper"),
        Finding("Replication of the paper", replication.summary if replication else "", "replication"),
        Finding("What finished", _completion(results), "troubles" if failed_rows(results) else "scores"),
    ]
    return [finding for finding in found if finding.text]


def _robustness(results: ReportTables, ranked: list[Row], overview: list[Row]) -> str:
    usable = len(results.usable_datasets)
    measure = "R" if usable == 1 else "mean R"
    # Algorithms with the same rounded R are named together, so that a tie has no winner.
    ties: dict[str, list[str]] = {}
    for row in ranked:
        count = row["datasets"] - row["trivial"]
        partial = "" if count == usable else f" on {share(count, usable, 'dataset')}"
        ties.setdefault(decimal(row["varied_mean"]), []).append(row["label"] + partial)
    levels = [f"{listed(names)} ({measure} = {value})" for value, names in ties.items()]
    if not levels:
        text = "No algorithm has an R from two or more different runs, so this study says nothing about robustness."
    elif len(levels) == 1:
        text = f"Robustness to a change of setting was measured for {levels[0]}."
    else:
        text = f"When the settings were varied, the clusters changed least with {levels[0]} and most with {levels[-1]}."
    single = {row["label"]: row["single_runs"] for row in overview}
    identical = {row["label"]: row["trivial"] - row["single_runs"] for row in overview}
    for opening, counts in (("Only one run was made for", single), ("Every run had the same clusters for", identical)):
        if names := [f"{label} on {counted(count, 'dataset')}" for label, count in counts.items() if count]:
            text += f" {opening} {listed(names)}."
    if any(row["trivial"] for row in overview):
        text += " R is then trivially 1, so it is left out here, but it counts in the means below."
    return text


def _quality(results: ReportTables, ranked: list[Row]) -> str:
    if not ranked:
        return ""
    top, noun = ranked[0], results.nouns.row
    text = "R alone is no reason to choose an algorithm, because stable clusters can still be poor ones."
    if top["within_correlation"] is not None:
        text += (
            f" Over all runs of {top['label']}, {noun}s in the same cluster have a mean absolute correlation of "
            f"{decimal(top['within_correlation'])}"
        )
        text += "." if top["silhouette"] is None else f", and the mean silhouette is {decimal(top['silhouette'])}."
    for caution, count in top["cautions"].most_common(1):
        text += f" {top['label']} has a caution on {count} of its {counted(top['all_runs'], 'run')}: {caution}."
    measured = [row for row in ranked if row["within_correlation"] is not None]
    if len(measured) > 1:
        best = max(measured, key=lambda row: row["within_correlation"])
        text += (
            f" The most correlated clusters came from {best['label']} ({decimal(best['within_correlation'])}), "
            f"which clustered {best['clustered']:.0%} of the {noun}s."
        )
    return text


def _level(results: ReportTables) -> str:
    found = [row for row in results.rows("runs") if FOLLOWS_LEVEL in parts(row["cautions"])]
    if not found:
        return ""
    sweeps = len({(row["dataset"], row["algorithm"]) for row in found})
    datasets = list(dict.fromkeys(row["dataset"] for row in found))
    return (
        f"In {counted(sweeps, 'sweep')}, on {_named(datasets)}, some or all runs group {results.nouns.row}s mainly by "
        "their mean expression. To make the methods that use Euclidean distance group them by expression pattern "
        'instead, add the flag --scale rows, or "scale: rows" in the config.'
    )


def _named(datasets: list[str]) -> str:
    return listed(datasets) if len(datasets) <= 3 else counted(len(datasets), "dataset")


def _shuffled(results: ReportTables, ranked: list[Row]) -> str:
    compared = [row for row in ranked if row["gain_over_shuffled"] is not None]
    if not compared:
        return ""
    alike = [row["label"] for row in compared if row["gain_over_shuffled"] < NEAR_SHUFFLED]
    opening = f"When each {results.nouns.row}'s values were shuffled, which destroys co-expression,"
    if not alike:
        return f"{opening} R fell by {NEAR_SHUFFLED} or more for every algorithm that could be compared."
    return (
        f"{opening} R fell by less than {NEAR_SHUFFLED}, or rose, for {listed(alike)}. "
        "In such cases, a high R is not evidence of biological structure."
    )


def _not_shuffled(results: ReportTables) -> str:
    labels = list(dict.fromkeys(results.label(row["algorithm"]) for row in _failed_baselines(results)))
    return f"The shuffled data gave no result for {listed(labels)}, so the comparison is incomplete." if labels else ""


def _seeds(results: ReportTables) -> str:
    seeds = {row["seed"] for row in results.rows("replicates")}
    ranged = [row for row in results.rows("robustness") if row["low"] is not None]
    if not seeds or not ranged:
        return ""
    widest = max(ranged, key=lambda row: row["high"] - row["low"])
    opening = f"Each algorithm that draws random numbers was run with {counted(len(seeds), 'seed')}."
    if widest["low"] == widest["high"]:
        return f"{opening} R did not change with the seed."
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
        return (
            "The ranking cannot be tested, because too few datasets have an R for every algorithm. "
            f"It is based on {datasets}, and may differ on others."
        )
    p = "p < 0.001" if test["p_value"] < 0.001 else f"p = {test['p_value']:.3f}"
    verdict = "finds" if test["p_value"] < SIGNIFICANT else "does not show"
    return (
        f"A Friedman test over {counted(test['datasets'], 'dataset')} {verdict} that the algorithms differ in R ({p}). "
        "It does not say which algorithms differ."
    )


def _settings(results: ReportTables) -> str:
    finished = len(results.rows("robustness", status="ok"))
    if not finished:
        return ""
    advised = [row for row in results.rows("recommendations") if row["run"]]
    text = f"A setting is recommended for {len(advised)} of {counted(finished, 'sweep')}"
    text += "." if len(advised) == finished else ". In the rest, every run has a caution."
    return (
        f"{text} The {results.nouns.row}s that depend least on the setting are those in cores, "
        "which are groups that stay together in every run."
    )


def _paper(results: ReportTables) -> str:
    if not results.rows("comparison"):
        return ""
    rows = [row for name in results.algorithms for row in results.rows("comparison", quantity=name)]
    rows = [row for row in rows if row["difference"] is not None]
    shared = [row["dataset"] for row in results.rows("published")]
    text = f"This study and the paper share {_named(shared)}."
    if rows:
        differences = [abs(row["difference"]) for row in rows]
        worst = rows[differences.index(max(differences))]
        text += (
            " Our R differs from the values digitised from its figures "
            f"by a median of {median(differences):.3f}, "
            f"and by at most {max(differences):.3f} ({results.label(worst['quantity'])} on {worst['dataset']})."
        )
    if found := Counter(row["verdict"] for row in rows if row["verdict"]):
        counts = (f"{found[verdict]} lay {words}" for verdict, words in RANGE_VERDICTS.items() if found[verdict])
        text += f" Of the published values, {listed(counts)}."
    if departures := dict.fromkeys(part for row in results.rows("comparison") for part in parts(row["departure"])):
        text += f" The study departs from the paper's protocol: {'; '.join(departures)}."
    if used := [name for name in shared if name in USED_FOR_DEFAULTS]:
        text += f" We used {listed(used)} to choose our defaults, so agreement there is not independent evidence."
    if flagged := {row["dataset"] for row in results.rows("comparison") if row["flag"]}:
        text += f" Our correlation graph differs from the paper's on {counted(len(flagged), 'dataset')}."
    return text


def _completion(results: ReportTables) -> str:
    usable, total = len(results.usable_datasets), len(results.datasets)
    sweeps = [row for row in results.rows("robustness") if row["dataset"] in results.usable_datasets]
    failed = Counter(STATUS[row["status"]] for row in sweeps if row["status"] != "ok")
    baselines = _failed_baselines(results)
    text = "" if usable == total else f"Only {share(usable, total, 'dataset')} could be used. "
    if failed:
        causes = listed(f"{count} {status}" for status, count in failed.items())
        text += f"{failed.total()} of {counted(len(sweeps), 'sweep')} gave no result ({causes})."
        text += " Sweeps without a result are left out of the means."
    else:
        if usable != total:
            which = " of those"
        elif baselines:
            which = " of the real data"
        else:
            which = ""
        text += f"Every sweep{which} finished ({len(sweeps)} of {len(sweeps)})."
    if baselines:
        text += f" On shuffled data, {counted(len(baselines), 'sweep')} gave no result."
    if undefined := sum(row["status"] == "ok" and row["robustness"] is None for row in sweeps):
        noun = results.nouns.row
        text += f" R is undefined for {counted(undefined, 'sweep')} in which no run put two {noun}s together."
    return text


# The failures and warnings at the top of the page.


class Failure(NamedTuple):
    subject: str
    status: str
    reason: str
    logs: str  # the folder
    target: str  # the command that would retry it, if any

    @property
    def can_be_retried(self) -> bool:
        return self.status in FAILURES and bool(self.target)


def failed_rows(results: ReportTables) -> list[Row]:
    """The datasets that could not be used, then the sweeps of the others that gave no result, then failed baselines."""
    datasets = [row | {"algorithm": ""} for row in results.rows("datasets")]
    sweeps = [row for row in results.rows("robustness") if row["dataset"] in results.usable_datasets]
    failed = [row | {"baseline": False} for row in datasets + sweeps if row["status"] != "ok"]
    return failed + _failed_baselines(results)


def _failed_baselines(results: ReportTables) -> list[Row]:
    """Only those whose sweep did finish on the real data."""
    finished = {(row["dataset"], row["algorithm"]) for row in results.rows("robustness", status="ok")}
    rows = [row for row in results.rows("baseline") if (row["dataset"], row["algorithm"]) in finished]
    return [row | {"baseline": True} for row in rows if row["status"] != "ok"]


def study_failures(results: ReportTables, *, scorecard: bool, review: bool) -> Iterator[Failure]:
    for row in failed_rows(results):
        subject = _sweep_name(results, row) if row["algorithm"] else row["dataset"]
        logs = key(row["dataset"])
        if row["baseline"]:
            subject += ", shuffled"
            logs += SHUFFLED
        yield Failure(subject, row["status"], row["reason"], logs, "run")
    for row in results.rows("graphs"):
        if row["status"] in FAILURES and row["dataset"] in results.usable_datasets:
            yield Failure(f"The graph of {row['dataset']}", row["status"], row["reason"], key(row["dataset"]), "run")
    repeats = [(row, f"seed {row['seed']}") for row in results.rows("replicates")]
    if review:
        repeats += [(row, row["label"]) for row in results.rows("sensitivity")]
    for row, which in repeats:
        if row["status"] != "ok" and _sweep_finished(results, row):
            subject = f"{_sweep_name(results, row)}, {which}"
            yield Failure(subject, row["status"], row["reason"], key(row["dataset"]), "run")
    if scorecard:
        for row in results.rows("perturbation"):
            if row["status"] in FAILURES and _sweep_finished(results, row):
                subject = f"The scorecard of {_sweep_name(results, row)}"
                yield Failure(subject, row["status"], row["reason"], key(row["dataset"]), "scorecard")


def _sweep_name(results: ReportTables, row: Row) -> str:
    return f"{results.label(row['algorithm'])} on {row['dataset']}"


def _sweep_finished(results: ReportTables, row: Row) -> bool:
    return results.row("robustness", dataset=row["dataset"], algorithm=row["algorithm"])["status"] == "ok"


def choice_failures(results: ReportTables, answers: Sequence[Answer], *, is_from_python: bool) -> Iterator[Failure]:
    for answer in answers:
        for name, status, reason in answer.outcome.missing:
            subject = f"Choosing for {answer.dataset}: {name}"
            yield Failure(
                subject, status, results.hide_paths(reason), key(answer.dataset), "" if is_from_python else "choose"
            )


def warnings_of(results: ReportTables, answers: Sequence[Answer], *, study: bool) -> list[tuple[str, str]]:
    """Pairs of a dataset and a warning, about either its preparation or its clusters."""
    found: list[tuple[str, str]] = []
    if study:
        found += ((row["dataset"], text) for row in results.rows("datasets") for text in parts(row["warnings"]))
    for answer in answers:
        from_preparation = results.hide_paths(answer.outcome.prepared.metadata.get("warnings", []))
        found += ((answer.dataset, text) for text in from_preparation)
        found += ((answer.dataset, text) for heading, text in answer.lines if heading == WARNING)
    return list(dict.fromkeys(found))
