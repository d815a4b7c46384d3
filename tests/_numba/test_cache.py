"""The kernel cache, in a copy of the package to which the tests add a caller and its callee."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from clustrobust._utils.hashing import module_files, source_files
from clustrobust.algorithms.registry import MODULES, declaration
from clustrobust.installation import PACKAGE

CALLEE = "from clustrobust._numba.cache import kernel\n\n@kernel\ndef factor():\n    return {}\n"
CALLER = """
from clustrobust.callee import factor
from clustrobust._numba.cache import kernel

@kernel(error_model="numpy")
def scaled(value):
    return value * factor()
"""
REPORT = """
import json
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compilations:
    {}
print(json.dumps([result, bool(compilations.buffer)]))
"""
CALL = "from clustrobust.caller import scaled; result = scaled(10)"


class Installation:
    def __init__(self, folder):
        self.home = folder / "home"
        self.package = shutil.copytree(PACKAGE, folder / "site/clustrobust", ignore=shutil.ignore_patterns("__py*__"))
        self.write("callee", CALLEE.format(2))
        self.write("caller", CALLER)

    def write(self, module, text):
        (self.package / f"{module}.py").write_text(text)

    def start(self, statement):
        places = {"PYTHONPATH": self.package.parent, "HOME": self.home, "XDG_CACHE_HOME": self.home / "cache"}
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | places
        command = [sys.executable, "-B", "-c", REPORT.format(statement)]
        return subprocess.Popen(command, env=environment, cwd=self.package.parent, stdout=subprocess.PIPE)

    def run(self, statement=CALL):
        """The statement's `result`, and whether anything was compiled."""
        return tuple(json.loads(self.start(statement).communicate()[0]))


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def test_another_entry_point_compiles_nothing_and_the_package_is_untouched(installation):
    installation.write("step", "from clustrobust import caller, runs\n")
    before = set(installation.package.rglob("*"))
    assert installation.run() == (20, True)
    assert installation.run("from clustrobust.step import caller; result = caller.scaled(7)") == (14, False)
    assert set(installation.package.rglob("*")) == before
    assert len(list(installation.home.glob("**/clustrobust/numba/*/*.nbc"))) == 2


def test_an_edit_to_a_callee_takes_effect_and_one_elsewhere_costs_nothing(installation):
    assert installation.run() == (20, True)
    installation.write("runs", "# an edit\n")
    assert installation.run() == (20, False)
    installation.write("callee", CALLEE.format(3))
    assert installation.run() == (30, True)


def test_an_edit_takes_effect_on_a_reload(installation):
    edit = f"Path(callee.__file__).write_text({CALLEE.format(5)!r})"
    steps = ["from importlib import reload", "from pathlib import Path", "from clustrobust import callee"]
    statement = "; ".join([*steps, "first = callee.factor()", edit, "result = [first, reload(callee).factor()]"])
    assert installation.run(statement) == ([2, 5], True)


def test_processes_that_compile_at_once_keep_each_signature(installation):
    calls = [f"from clustrobust.caller import scaled; result = scaled({value})" for value in (3, 0.25, 3)]
    processes = [installation.start(call) for call in calls]
    assert [json.loads(process.communicate()[0])[0] for process in processes] == [6, 0.5, 6]
    both = "from clustrobust.caller import scaled; result = [scaled(3), scaled(0.25)]"
    assert installation.run(both) == ([6, 0.5], False)


def test_a_cache_that_cannot_be_written_costs_only_time(installation):
    installation.home.write_text("")  # unlike permissions, a file in the folder's place stops root too
    before = set(installation.package.rglob("*"))
    assert installation.run() == installation.run() == (20, True)
    assert set(installation.package.rglob("*")) == before


def test_a_file_cut_short_is_replaced(installation):
    installation.run()
    for file in installation.home.rglob("*.nbc"):
        file.write_bytes(file.read_bytes()[:100])
    assert [installation.run(), installation.run()] == [(20, True), (20, False)]


def test_other_users_of_numba_keep_their_own_cache(installation):
    source = installation.package.with_name("outsider.py")
    source.write_text("from numba import njit\n\n@njit(cache=True)\ndef one():\n    return 1\n")
    assert installation.run(f"{CALL}; import outsider; result += outsider.one()") == (21, True)
    assert list(source.parent.glob("__pycache__/outsider.one*.nbc"))
    assert not list(installation.home.rglob("*outsider*"))


@pytest.mark.parametrize("name", MODULES)
def test_no_algorithm_depends_on_the_code_of_another(name):
    module_name, root = MODULES[name].partition(":")[0], PACKAGE.parent
    others = {module.partition(":")[0] for module in MODULES.values()} - {module_name}
    used = source_files(module_files(declaration(name).sweep.partition(":")[0], root), root, "clustrobust")
    assert not used & {list(module_files(other, root))[-1] for other in others}
