"""The files of `choose`. Its jobs write them under work/, where an empty file stands for one that does not apply."""

from pathlib import Path

LEVELS = {"chosen": "", "coarser": "coarser", "finer": "finer"}  # and the folder of each
SUMMARY = "summary.txt"
# For each step, the files that every level has, and those that there is one of.
_FILES = {
    "pick_levels": ("members.tsv clusters.tsv eigengenes.tsv modules.gmt", "candidates.tsv folds.tsv background.txt"),
    "enrich_modules": ("enrichment.tsv", ""),
    "associate_traits": ("traits.tsv", ""),
    "compare_modules": ("preservation.tsv", ""),
    "draw_modules": ("", "candidates.png modules.pdf"),
    "pick_groups": ("members.tsv clusters.tsv", "candidates.tsv memberships.tsv obs.tsv consensus.tsv tree.tsv"),
    "find_markers": ("markers.tsv", ""),
    "compare_labels": ("labels.tsv crosstab.tsv", ""),
    "draw_groups": ("", "evidence.png consensus.png tree.png"),
}
STEPS = tuple(_FILES)
GROUP_STEPS = ("pick_groups", "find_markers", "compare_labels", "draw_groups")  # for samples and cells


def working_folder(step: str) -> str:
    """Two rules cannot write one file."""
    return "groups" if step in GROUP_STEPS else "choice"


def files_of(step: str, folder: Path) -> list[Path]:
    by_level, single = (names.split() for names in _FILES[step])
    return [*(folder / level / name for level in LEVELS.values() for name in by_level), *map(folder.joinpath, single)]


def all_files(folder: Path) -> list[Path]:
    return [folder / SUMMARY, *dict.fromkeys(file for step in STEPS for file in files_of(step, folder))]
