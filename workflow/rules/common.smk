# The study, and the functions that find a job's files and settings in it.

import re
import sys
from dataclasses import asdict
from pathlib import Path

from clustrobust.algorithms.candidates import is_tested
from clustrobust.errors import ClustrobustError
from clustrobust.files import checksum
from clustrobust.jobs.resources import TYPICAL_SHAPE
from clustrobust.store.columns import PAPER_FIGURES, SCORECARD_FIGURES, SCORECARD_TABLES
from clustrobust.store.layout import REPLICATE, SHUFFLED, STEPS, has_braces, key, steps_for
from clustrobust.store.publish import origin_of
from clustrobust.store.status import Status
from clustrobust.study.checks import annotations_of, columns_hash, design_hash
from clustrobust.study.config import load_study
from clustrobust.study.downloads import downloads
from clustrobust.tables.planned import algorithm_row, changed_preparation, table_names
from clustrobust.tables.published import PUBLISHED

try:
    STUDY = load_study(config, str([*CONFIG_FILES, "config"][0]))
except ClustrobustError as error:
    sys.exit(f"Error: {error}")
except ModuleNotFoundError as error:
    sys.exit(f"Error: reading the sheet needs {error.name}. Install it beside Snakemake, or save the sheet as TSV.")

LAYOUT = STUDY.layout
RESULTS = LAYOUT.root
WORK = LAYOUT.work
LOGS = LAYOUT.logs
CHOICE = WORK / "{dataset}/choice"
GROUPS = WORK / "{dataset}/groups"
# The coordinates and the candidates that the answer for samples or cells is picked from.
POINTS, RESAMPLED = ("points.within.npz", "resample_within") if STUDY.within else ("points.npz", "resample_groups")
# What the figures of samples or cells are drawn from.
DRAWN_STEPS = ["find_markers", "compare_labels"]
DRAWN_TABLES = ["candidates", "members", "clusters", "consensus", "tree", "marker_expression", "embedding"]
if STUDY.applicable("survival"):
    DRAWN_STEPS += ["compare_survival"]
    DRAWN_TABLES += ["survival", "logrank"]
WITH_DATA = LAYOUT.study_status("check_datasets")
DOWNLOADS = downloads(STUDY)
TARGETS = set()

SEED = STUDY.config["seed"]
ADJUST = STUDY.config["choose"].get("adjust", True)
GRAPH = STUDY.config["graph"]
SCORECARD = STUDY.config["scorecard"]
# The wildcards {dataset} and {algorithm} are keys: names, less the characters that a shell or a scheduler would misread.
# {candidate} is the key of an algorithm too, but stands for the wider range of settings that choose tries.
DATASETS = list(STUDY.datasets)
CELL_DATASETS = list(filter(STUDY.is_of_cells, DATASETS))
SHUFFLED_DATASETS = [dataset + SHUFFLED for dataset in DATASETS]
ALGORITHMS = list(STUDY.algorithms)
VARIANTS = list(STUDY.variants)
CANDIDATES = list(STUDY.candidates)
DATASET_NAMES = [dataset.name for dataset in STUDY.datasets.values()]
CANDIDATE_NAMES = [algorithm.name for algorithm in STUDY.candidates.values()]
PUBLISHED_NAMES = {
    "algorithms": [algorithm.name for algorithm in STUDY.algorithms.values()],
    "readings": [variant.name for listed, variant in STUDY.variants.items() if listed == key(variant.name)],
}


def one_of(names):
    """A wildcard's constraint."""
    return "|".join(re.escape(name) for name in names if not has_braces(name)) or "(?!)"


wildcard_constraints:
    dataset=one_of(DATASETS + SHUFFLED_DATASETS),
    algorithm=f"(?:{one_of(ALGORITHMS + VARIANTS)})(?:{re.escape(REPLICATE)}[0-9]+)?",
    candidate=one_of(CANDIDATES),


# Targets


def note_target(target):
    TARGETS.add(target)
    if target == "grade":  # it has the jobs of choose
        TARGETS.add("choose")
    if target == "review":
        STUDY.config.update(review=True, baseline=True)


def target(name, files):
    """The files of a target rule. It counts as asked for also where a Snakefile that has this module takes its inputs."""

    def asked_for(wildcards):
        note_target(name)
        return files

    return asked_for


def parts_of_report(wildcards):
    """The statuses of the jobs whose results the targets ask for."""
    steps = ["write_choice"] if "choose" in TARGETS else []
    if "all" in TARGETS or "choose" not in TARGETS:
        steps += ["write_tables", "draw_figures"]
        steps += ["write_scorecard"] if "scorecard" in TARGETS else []
        steps += ["write_sensitivity"] if STUDY.config["review"] else []
    return [LAYOUT.study_status(step) for step in steps]


# Datasets


def dataset_of(wildcards):
    return STUDY.dataset(wildcards.dataset)


def source_of(wildcards):
    return STUDY.source_file(wildcards.dataset)


def symbols_of(wildcards):
    return STUDY.symbols_file(wildcards.dataset)


def annotation_of(kind):
    return lambda wildcards: STUDY.annotation(wildcards.dataset, kind)


def download_if_needed(wildcards):
    if dataset_of(wildcards).path:
        return []
    return WORK / wildcards.dataset / ("download.json" if dataset_of(wildcards).accession else "generate.json")


def platform_if_needed(wildcards):
    return WORK / wildcards.dataset / "download_platform.json" if dataset_of(wildcards).platform else []


def cached_by_hand(step, file_of):
    """An input that re-runs a download if the cache has a file which that job did not leave there.

    The target `download` also re-runs it if the cache has none.
    """

    def clock_of_cache(wildcards):
        status = Status.find(LAYOUT.status(step, wildcards.dataset)) or Status("unknown")
        found = checksum(file_of(wildcards))
        return clock(found == status.metadata.get("sha256") if found else "download" not in TARGETS)

    return clock_of_cache


def counted_thresholds(wildcards):
    return sorted(set(filter(None, [*STUDY.scanned_thresholds, dataset_of(wildcards).threshold])))


def scan_if_needed(wildcards):
    """The baseline's copy takes the real dataset's threshold."""
    real = wildcards.dataset.removesuffix(SHUFFLED)
    return [] if dataset_of(wildcards).threshold else WORK / real / "scan_threshold.json"


# The study


def algorithm_of(wildcards):
    return STUDY.algorithm(wildcards.algorithm)


def seed_of(wildcards):
    return STUDY.seed(wildcards.algorithm)


def uses_level(wildcards):
    """Cells are clustered on principal components, which have no expression level."""
    return not algorithm_of(wildcards).correlations_only and not STUDY.is_of_cells(
        wildcards.dataset.removesuffix(SHUFFLED)
    )


def if_graph_method(name, method_of=algorithm_of):
    return lambda wildcards: WORK / wildcards.dataset / name if method_of(wildcards).method.needs_graph else []


def slowest_first(estimate):
    """A priority, so that no long job is left running alone at the end."""
    return lambda wildcards: 1 + min(800, round(estimate(STUDY, **wildcards).cpu_seconds(TYPICAL_SHAPE)))


def for_each(pattern, datasets=DATASETS, algorithms=ALGORITHMS):
    """A working file of each dataset, or of each algorithm on each dataset."""
    return list(dict.fromkeys(expand(WORK / pattern, dataset=datasets, algorithm=algorithms)))


def jobs_of_study(wildcards):
    assessed = ALGORITHMS + STUDY.replicates + (VARIANTS if STUDY.config["review"] else [])
    steps = ["prepare", "scan_threshold", "build_graph"] if GRAPH["enabled"] else ["prepare"]
    return [
        *(LAYOUT.status(step, dataset) for dataset in DATASETS for step in steps),
        *for_each("{dataset}/sweep/{algorithm}.json"),
        *for_each("{dataset}/assess/{algorithm}.json", algorithms=assessed),
        *for_each("{dataset}/assess/{algorithm}.json", SHUFFLED_DATASETS if STUDY.config["baseline"] else []),
    ]


def tables_of_study(wildcards=None):
    return table_names(DATASET_NAMES, STUDY.config["baseline"], STUDY.replicate_count)


def described_study(wildcards):
    return {
        "datasets": [
            {"dataset": entry.name, "source": entry.source, "organism": entry.organism, "threshold": entry.threshold}
            | {"changed": changed_preparation(entry.preparation)}
            for entry in STUDY.datasets.values()
        ],
        "algorithms": [algorithm_row(algorithm) for algorithm in STUDY.algorithms.values()],
        **{option: STUDY.config[option] for option in ("seed", "baseline", "graph")},
        "replicates": STUDY.replicate_count,
        "variants": described_variants(wildcards) if STUDY.config["review"] else {},
    }


def described_variants(wildcards):
    return {
        listed: {"algorithm": variant.method_name, "reading": variant.name, "label": variant.label}
        for listed, variant in STUDY.variants.items()
    }


def described_run(wildcards):
    sources = sorted(str(path.absolute()) for path in STUDY.user_files)
    return {"config": STUDY.config, "sources": sources, "snakemake": SNAKEMAKE_VERSION}


def scorecard_options(wildcards):
    name = algorithm_of(wildcards).name
    chosen = [SCORECARD["settings"][name]] if name in SCORECARD["settings"] else []
    sizes = {option: SCORECARD[option] for option in ("items", "trials")}
    return {"chosen": chosen, "signed": GRAPH["signed"], "seed": SEED, **sizes}


def complexities(wildcards):
    declared = {algorithm.name: algorithm.method.complexity for algorithm in STUDY.algorithms.values()}
    return {name: SCORECARD["complexity"].get(name, exponent) for name, exponent in declared.items()}


# The choose target


def candidate_of(wildcards):
    return STUDY.candidates[wildcards.candidate]


def in_work(folder):
    return untracked(lambda wildcards: WORK / wildcards.dataset / folder)


def annotations_if_cells(wildcards):
    return WORK / wildcards.dataset / "known.txt" if STUDY.is_of_cells(wildcards.dataset) else []


def source_if_cells(wildcards):
    return source_of(wildcards) if STUDY.is_of_cells(wildcards.dataset) else None


def asked_annotations(wildcards):
    return annotations_of(STUDY, wildcards.dataset)


def with_nulls(wildcards):
    return is_tested(candidate_of(wildcards), STUDY.config.get("algorithms"))


def of_each_candidate(step, *endings):
    return [WORK / "{dataset}" / step / f"{name}.{ending}" for name in CANDIDATES for ending in endings]


def of_other_datasets(name):
    return lambda wildcards: [WORK / other / name for other in DATASETS if other != wildcards.dataset]


def steps_of_choice(wildcards):
    """Those that have files for each dataset's folder in choice/."""

    def applies(step, dataset):
        needed = {"enrich_modules": STUDY.annotation(dataset, "gene_sets"), "compare_modules": len(DATASETS) > 1}
        needed["compare_survival"] = STUDY.applicable("survival")
        return needed.get(step, True)

    return {name: [step for step in steps_for(STUDY.items) if applies(step, key(name))] for name in DATASET_NAMES}


def jobs_of_choice(wildcards):
    return [LAYOUT.status(step, key(name)) for name, steps in steps_of_choice(wildcards).items() for step in steps]


# Publishing


def parts_to_publish(wildcards):
    if wildcards.group == "choice":
        return steps_of_choice(wildcards)
    return dict.fromkeys(DATASET_NAMES, PUBLISHED_NAMES[wildcards.group])


def jobs_to_publish(wildcards):
    if wildcards.group == "choice":
        return jobs_of_choice(wildcards)
    algorithms = [key(name) for name in PUBLISHED_NAMES[wildcards.group]]
    return expand(WORK / "{key}/{step}/{listed}.json", key=DATASETS, step=["sweep", "assess"], listed=algorithms)


def published_files(group):
    def files(wildcards):
        path = checkpoints.list_finished.get(group=group).output.status
        listed = Status.find(path) or Status("unknown")  # a damaged list is about to be made again
        return [RESULTS / name for name in listed.metadata.get("finished", [])]

    return files


def publishable_names():
    """A wildcard's constraint."""
    sweeps = [f"{name}.tsv.gz" for names in PUBLISHED_NAMES.values() for name in names]
    return one_of(sweeps + [str(file) for step in steps_for(STUDY.items) for file in STEPS[step].files()])


def file_to_publish(wildcards):
    copy = RESULTS / wildcards.kind / wildcards.name / wildcards.file
    source, status = origin_of(LAYOUT, copy, STUDY.items)
    return {"source": source, "status": status, "clock": clock(checksum(copy) == checksum(source))}


def failure_of(wildcards, input):
    status = Status.find(input.status) or Status("unknown")
    subject = wildcards.file.removesuffix(".tsv.gz")
    return f"Error: {subject} has no result on {wildcards.name} ({status.status}): {status.reason}"
