"""The sentences that open the page. They describe; none recommends an algorithm."""

from collections import Counter
from statistics import median
from typing import NamedTuple

from clustrobust.metrics.cautions import FOLLOWS_LEVEL
from clustrobust.plot.wording import STATUS, counted, decimal, listed, share
from clustrobust.report.page.replication import Replication
from clustrobust.report.page.sweeps import parts
from clustrobust.report.tables import ReportTables, Row

NEAR_SHUFFLED = 0.05  # an R that exceeds the shuffled data's by less than this is called about the same

PLACES = {
    "within seeds": "within our range over seeds",
    "within readings": "within our range over readings",
    "outside both": "outside both ranges",
    "outside seeds": "outside our range over seeds",
    "outside readings": "outside our range over readings",
}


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
