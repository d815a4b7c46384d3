"""Where each file lives under a results folder, and which step of `choose` writes it."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from clustrobust.errors import InputError

MAX_NAME_BYTES = 150
SHUFFLED = ".shuffled"  # ends the key of the baseline's copy of a dataset
REPLICATE = ".replicate"  # this and a number end the key of an algorithm's sweep with a further seed
LEVELS = {"chosen": "", "coarser": "coarser", "finer": "finer"}  # and the folder of each
GENE_LEVELS = LEVELS | {"components": "components"}
SUMMARY = "summary.txt"


def key(name: str) -> str:
    """A name reduced to characters that are safe in Snakemake's wildcards and a scheduler's commands."""
    plain = re.sub("[^A-Za-z0-9_-]+", "_", name).lstrip("-")[:60]
    return name if plain == name else f"{plain}.{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def claim_name(name: str, taken: dict[str, str], place: str) -> None:
    """Refuse a name that cannot be a file name, or that a file system could confuse with one already `taken`."""
    if "/" in name or "\\" in name:
        raise InputError(f"{place}: the name {name!r} contains a path separator. Choose one without / or \\.")
    if not name.strip(". ") or any(unicodedata.category(letter) == "Cc" for letter in name):
        raise InputError(f"{place}: {name!r} cannot be a file name. Choose another.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"{place}: the name {name[:30]!r}... is longer than {MAX_NAME_BYTES} bytes. Shorten it.")
    folded = unicodedata.normalize("NFC", name).casefold()
    if folded in taken:
        raise InputError(f"{place}: the name {name!r} collides with {taken[folded]!r}. Rename one of them.")
    taken[folded] = name


def name_of(source: Path) -> str:
    """The name of a dataset that is given only as a file or a folder."""
    return source.resolve().name.lstrip(".") if source.is_dir() else source.name.lstrip(".").partition(".")[0]


def replicate_key(algorithm_key: str, number: int) -> str:
    """The first replicate is the sweep itself."""
    return algorithm_key if number == 1 else f"{algorithm_key}{REPLICATE}{number}"


def has_braces(name: str) -> bool:
    """Snakemake would take them for a wildcard, so no rule can be asked for a file of this name."""
    return "{" in name or "}" in name


@dataclass(frozen=True)
class Layout:
    """Results carry users' names as they are. Working files go by `key`, and the others in work/ have a dot."""

    root: Path

    def absolute(self) -> "Layout":
        """Without "..", as the statuses' paths are once they are located."""
        return Layout(Path(os.path.abspath(self.root)))  # noqa: PTH100

    def table(self, name: str) -> Path:
        return self.root / "tables" / f"{name}.tsv"

    def tables(self, names: Iterable[str]) -> list[Path]:
        return [self.table(name) for name in names]

    def figures(self, names: Iterable[str], suffixes: Sequence[str] = ("png", "pdf", "tsv")) -> list[Path]:
        return [self.root / "figures" / f"{name}.{suffix}" for name in names for suffix in suffixes]

    def published(self, kind: str, dataset: str, algorithm: str) -> Path:
        return self.root / kind / dataset / f"{algorithm}.tsv.gz"

    def memberships(self, dataset: str, algorithm: str) -> Path:
        return self.published("memberships", dataset, algorithm)

    def items(self, dataset: str, algorithm: str) -> Path:
        return self.published("items", dataset, algorithm)

    def published_sweeps(self, kind: str = "memberships") -> list[tuple[str, str]]:
        """The dataset and algorithm of each such file that is there."""
        files = sorted(file for file in self.root.glob(f"{kind}/*/*.tsv.gz") if not file.name.startswith(".partial-"))
        return [(file.parent.name, file.name.removesuffix(".tsv.gz")) for file in files]

    def expression(self, dataset: str) -> Path:
        return self.work / key(dataset) / "expression.npz"

    def adjusted(self, dataset: str) -> Path:
        """The matrix that gene modules are found in, without its technical effects."""
        return self.work / key(dataset) / "adjusted.npz"

    def points(self, dataset: str) -> Path:
        """The coordinates of the samples or cells that the answer is about."""
        return self.work / key(dataset) / "clustered.npz"

    def status(self, step: str, dataset_key: str, algorithm_key: str | None = None) -> Path:
        return self.work / dataset_key / (f"{step}/{algorithm_key}.json" if algorithm_key else f"{step}.json")

    def step_of(self, status: Path) -> str:
        """The reverse of `status`."""
        return status.relative_to(self.work).parts[:2][-1].removesuffix(".json")

    def log_of(self, status: Path) -> Path:
        return self.logs / str(status.relative_to(self.work).with_suffix(".log")).replace(".status.log", ".log")

    def study_status(self, step: str) -> Path:
        """That of a job that gathers all datasets."""
        return self.work / f"{step}.status.json"

    def listing(self, group: str) -> Path:
        """The status of the job that lists the files to publish: for "algorithms", "readings" or "choice"."""
        return self.work / f"finished.{group}.json"

    def statuses(self) -> list[Path]:
        found = (file for depth in range(3) for file in sorted(self.work.glob("*/" * depth + "[!.]*.json")))
        return [file for file in found if {self.backups, self.outdated}.isdisjoint(file.parents)]

    def is_working(self, path: Path) -> bool:
        return path.is_relative_to(self.work) or path.is_relative_to(self.logs)

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def choices(self) -> Path:
        """It has a folder for each dataset."""
        return self.root / "choice"

    @property
    def provenance(self) -> Path:
        return self.root / "provenance.json"

    @property
    def choice_provenance(self) -> Path:
        return self.root / "provenance.choice.json"

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def workflow_log(self) -> Path:
        """Snakemake's messages, when the `clustrobust` command starts it."""
        return self.logs / "snakemake.log"

    @property
    def folders(self) -> list[Path]:
        names = ("", "work", "logs", "tables", "figures", "memberships", "items", "choice")
        return [self.root / name for name in names]

    @property
    def lock_file(self) -> Path:
        return self.work / "run.lock.txt"

    @property
    def manifest(self) -> Path:
        """The checksum of each result that clustrobust wrote."""
        return self.root / ".clustrobust.json"

    @property
    def backups(self) -> Path:
        """For files that were in the way, and may hold a user's work."""
        return self.work / "set.aside"

    @property
    def outdated(self) -> Path:
        """For results that are out of date and have not been replaced."""
        return self.work / "outdated.results"

    @property
    def unwritable_file(self) -> Path:
        """Left by a job that met a full disk or a read-only folder, which stops the run."""
        return self.work / "unwritable.message.txt"

    @property
    def stop_file(self) -> Path:
        """Why the latest run stopped."""
        return self.work / "stopped.message.txt"

    @property
    def url_list(self) -> Path:
        """The addresses of the files that could not be downloaded."""
        return self.work / "geo.urls.txt"

    @property
    def unreachable_file(self) -> Path:
        """Left by a download that waited for GEO in vain, so that the rest of the run does not wait as long again."""
        return self.work / "unreachable.message.txt"


class Step(NamedTuple):
    """A step of `choose` that has files for choice/<dataset>/. It writes them under work/, where they may be empty."""

    for_genes: bool  # or else for samples and cells
    subject: str  # what a message says has no result
    of_each_level: str
    once: str = ""

    @property
    def folder(self) -> str:
        """Under work/<dataset>/. There are two, since two rules cannot write one file."""
        return "choice" if self.for_genes else "groups"

    def files(self, folder: Path = Path()) -> list[Path]:
        levels = GENE_LEVELS if self.for_genes else LEVELS
        by_level = [folder / level / name for level in levels.values() for name in self.of_each_level.split()]
        return by_level + [folder / name for name in self.once.split()]


def _figures(names: str) -> str:
    return " ".join(f"figures/{name}.{suffix}" for name in names.split() for suffix in ("pdf", "png"))


# The first of each kind picks the clusters.
STEPS = {
    "pick_levels": Step(
        True,
        "modules",
        "members.tsv clusters.tsv eigengenes.tsv edges.tsv modules.gmt",
        "candidates.tsv folds.tsv background.txt",
    ),
    "enrich_modules": Step(True, "enrichment", "enrichment.tsv"),
    "associate_traits": Step(True, "traits", "traits.tsv"),
    "compare_modules": Step(True, "preservation", "preservation.tsv"),
    "draw_modules": Step(
        True, "figures", "", "candidates.png modules.pdf " + _figures("profiles traits conditions candidates")
    ),
    "pick_groups": Step(
        False, "clusters", "members.tsv clusters.tsv", "candidates.tsv memberships.tsv obs.tsv consensus.tsv tree.tsv"
    ),
    "find_markers": Step(False, "markers", "markers.tsv marker_expression.tsv"),
    "compare_labels": Step(False, "labels", "labels.tsv crosstab.tsv"),
    "compare_survival": Step(False, "survival", "survival.tsv logrank.tsv"),
    "embed_groups": Step(False, "embedding", "", "embedding.tsv"),
    "draw_groups": Step(
        False,
        "figures",
        "",
        "evidence.png consensus.png tree.png " + _figures("consensus survival markers embedding evidence tree"),
    ),
}


def steps_for(items: str) -> list[str]:
    return [name for name, step in STEPS.items() if step.for_genes == (items == "genes")]


def all_files(folder: Path) -> list[Path]:
    return [folder / SUMMARY, *dict.fromkeys(file for step in STEPS.values() for file in step.files(folder))]
