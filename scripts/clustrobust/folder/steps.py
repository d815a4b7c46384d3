"""The steps of `choose` that have files for choice/<dataset>/.

They write under work/, where an empty file stands for one that does not apply.
"""

from pathlib import Path
from typing import NamedTuple

LEVELS = {"chosen": "", "coarser": "coarser", "finer": "finer"}  # and the folder of each
SUMMARY = "summary.txt"


class Step(NamedTuple):
    for_genes: bool  # or else for samples and cells
    subject: str  # what a message says has no result
    of_each_level: str
    once: str = ""

    @property
    def folder(self) -> str:
        """Under work/<dataset>/. There are two, since two rules cannot write one file."""
        return "choice" if self.for_genes else "groups"

    def files(self, folder: Path = Path()) -> list[Path]:
        by_level = [folder / level / name for level in LEVELS.values() for name in self.of_each_level.split()]
        return by_level + [folder / name for name in self.once.split()]


# The first of each kind picks the clusters.
STEPS = {
    "pick_levels": Step(
        True,
        "modules",
        "members.tsv clusters.tsv eigengenes.tsv modules.gmt",
        "candidates.tsv folds.tsv background.txt",
    ),
    "enrich_modules": Step(True, "enrichment", "enrichment.tsv"),
    "associate_traits": Step(True, "traits", "traits.tsv"),
    "compare_modules": Step(True, "preservation", "preservation.tsv"),
    "draw_modules": Step(True, "figures", "", "candidates.png modules.pdf"),
    "pick_groups": Step(
        False, "clusters", "members.tsv clusters.tsv", "candidates.tsv memberships.tsv obs.tsv consensus.tsv tree.tsv"
    ),
    "find_markers": Step(False, "markers", "markers.tsv"),
    "compare_labels": Step(False, "labels", "labels.tsv crosstab.tsv"),
    "draw_groups": Step(False, "figures", "", "evidence.png consensus.png tree.png"),
}


def steps_for(items: str) -> list[str]:
    return [name for name, step in STEPS.items() if step.for_genes == (items == "genes")]


def all_files(folder: Path) -> list[Path]:
    return [folder / SUMMARY, *dict.fromkeys(file for step in STEPS.values() for file in step.files(folder))]
