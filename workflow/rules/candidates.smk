# The functions that find the files and settings of the choose target's jobs. The wildcard {candidate} is the key of an
# algorithm, as {algorithm} is, but stands for the wider range of settings that choose tries.

from clustrobust.folder.choices import GROUP_STEPS, files_of
from clustrobust.study.annotations import replicates_hash

CANDIDATES = list(STUDY.candidates)
CANDIDATE_NAMES = [algorithm.name for algorithm in STUDY.candidates.values()]
CHOICE = WORK / "{dataset}/choice"
GROUPS = WORK / "{dataset}/groups"


def candidate_of(wildcards):
    return STUDY.candidates[wildcards.candidate]


def annotation_of(kind):
    """The path of the dataset's gene sets or sample table; empty if it has none."""
    return lambda wildcards: STUDY.annotation(wildcards.dataset, kind) or ""


def checksum_of(kind):
    return lambda wildcards: (path := STUDY.annotation(wildcards.dataset, kind)) and str(checksum(path))


def in_work(folder):
    return context(lambda wildcards: WORK / wildcards.dataset / folder)


def threshold_if_needed(wildcards):
    return WORK / wildcards.dataset / "build_graph.json" if candidate_of(wildcards).method.needs_graph else []


def known_if_cells(wildcards):
    return WORK / wildcards.dataset / "known.txt" if STUDY.is_of_cells(wildcards.dataset) else []


def of_each_candidate(step, *endings):
    return [WORK / "{dataset}" / step / f"{name}.{ending}" for name in CANDIDATES for ending in endings]


def of_other_datasets(name):
    return lambda wildcards: [WORK / other / name for other in DATASETS if other != wildcards.dataset]


def steps_of_choice(dataset):
    """Those that have files for choice/<dataset>/."""
    if STUDY.items != "genes":
        return list(GROUP_STEPS)
    enriching = ["enrich_modules"] * bool(STUDY.annotation(dataset, "gene_sets"))
    return ["pick_levels", *enriching, "associate_traits", *["compare_modules"] * (len(DATASETS) > 1), "draw_modules"]


def statuses_of_choice(wildcards):
    return [LAYOUT.status(step, dataset) for dataset in DATASETS for step in steps_of_choice(dataset)]


def slowest_candidate_first(wildcards):
    return priority_of(demands.score_candidates(STUDY, **wildcards))
