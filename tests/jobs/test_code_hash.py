import pytest

from clustrobust._utils.hashing import source_files
from clustrobust.installation import PACKAGE, SCRIPTS

# A job that runs again makes all later ones run again, so this covers every job that a sweep can rest on.
UP_TO_A_SWEEP = "download generate prepare prepare_cells shuffle_rows count_edges scan_threshold build_graph sweep"


def hashed_with(script):
    files = source_files([SCRIPTS / f"{script}.py"], PACKAGE.parent, "clustrobust")
    return {file.relative_to(PACKAGE).as_posix() for file in files if file.is_relative_to(PACKAGE)}


@pytest.mark.parametrize("script", UP_TO_A_SWEEP.split())
def test_no_sweep_rests_on_the_version_the_layout_or_the_supervisor(script):
    assert not hashed_with(script) & {"__init__.py", "store/layout.py", "jobs/supervisor.py", "jobs/watchdog.py"}


def test_the_job_that_records_the_version_depends_on_it():
    assert {"__init__.py", "store/layout.py"} <= hashed_with("write_tables")
