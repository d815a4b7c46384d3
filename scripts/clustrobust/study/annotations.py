"""A study's gene sets, sample tables and labels, before any job reads them."""

from clustrobust.data.gene_sets import read_gene_sets
from clustrobust.data.sample_table import read_sample_table
from clustrobust.errors import ClustrobustError
from clustrobust.files import checksum
from clustrobust.hashes import digest
from clustrobust.study.config import Study


def check_annotations(study: Study) -> None:
    """So that a mistake in one shows at once, and not after the clustering."""
    if study.items != "genes":
        for file in {file for dataset in study.datasets for file in study.label_files(dataset)}:
            read_sample_table(file)
        return
    for path in filter(None, {study.annotation(dataset, "gene_sets") for dataset in study.datasets}):
        read_gene_sets(path)
    for path in filter(None, {study.annotation(dataset, "sample_table") for dataset in study.datasets}):
        read_sample_table(path).condition_columns(study.listed("condition"))


def replicates_hash(study: Study, dataset: str) -> str | None:
    """Of just what the folds take from the sample table, so that a further trait does not re-run every candidate."""
    if (path := study.annotation(dataset, "sample_table")) is None:
        return None
    try:
        table = read_sample_table(path)
        columns = table.condition_columns(study.listed("condition"))
    except (ClustrobustError, OSError):  # it is for the job to report
        return str(checksum(path))
    return digest({name: table.columns[name] for name in table.naming_columns() + columns}) if columns else None
