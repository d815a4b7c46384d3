# The command shows how each dataset was read, as soon as a job is about to use it.

import functools

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from tqdm import tqdm

from clustrobust.study.estimates import estimates
from clustrobust.study.preview import preview


@functools.cache
def show_once(dataset):
    status = Status.find(LAYOUT.status("prepare", dataset))
    if status and status.ok:
        needed = estimates(STUDY, dataset, status.facts, choosing="choose" in targets())
        tqdm.write(preview(STUDY.dataset(dataset).name, status.facts, needed) + "\n", file=sys.stderr)


def show_previews(record):
    """A filter of Snakemake's log, which names each job's inputs before it starts. A finished `prepare` runs no job."""
    is_over = getattr(record, "rule_name", None) in targets() or str(record.msg).startswith(NOTHING_TO_BE_DONE_MSG)
    for dataset in DATASETS:
        if is_over or str(LAYOUT.status("prepare", dataset)) in getattr(record, "input", ()):
            show_once(dataset)
    return True


if is_started_by_command() and workflow.is_main_process:
    logger.addFilter(show_previews)
