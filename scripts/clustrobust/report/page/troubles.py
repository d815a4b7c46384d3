"""All that failed and every warning, which stand at the top of the page."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clustrobust.folder.layout import key
from clustrobust.folder.status import FAILURES
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.findings import failures
from clustrobust.report.page.sweeps import parts
from clustrobust.report.tables import ReportTables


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
            (answer.dataset, text) for text in results.hide_paths(answer.outcome.prepared.facts.get("warnings", []))
        )
        found += ((answer.dataset, text) for heading, text in answer.lines if heading == "Warning")
    return list(dict.fromkeys(found))
