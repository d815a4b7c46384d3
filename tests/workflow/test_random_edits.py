"""After any sequence of edits, damage, copies, moves and kills, one more run gives what a fresh study gives.

On the way, no file of the user's is lost, no copy changes its original, and `load` serves nothing of other data in
silence. CLUSTROBUST_SEQUENCES sets the number of sequences.
"""

import gzip
import json
import os
import random
import re
import shutil
import signal
import subprocess
import warnings
from contextlib import suppress

import pytest

import clustrobust
from clustrobust.errors import InputError
from project import COMMAND, Project, contents, outputs, shared_folder, write_matrix

pytestmark = pytest.mark.slow

CHOICES = {
    "data": [0, 1],
    "values": [(3, 5), (4, 6, 9)],
    "algorithms": [("kmeans", "blocks"), ("kmeans",), ("blocks",)],
    "datasets": [("one",), ("one", "two")],
}
FIRST = {name: choices[0] for name, choices in CHOICES.items()}
BLOCKS = {"command": ["awk", 'NR > 1 { print int(NR / {value}) > "{output}" }', "{input}"], "values": [10, 20]}
PLANTED = ["choice/one/markers.tsv", "choice/one/members.tsv", "memberships/one/kmeans.tsv.gz", "tables/runs.tsv"]


class Sequence:
    """Each public method without arguments is a step."""

    def __init__(self, folder, state, rng=None):
        self.folder, self.state, self.rng, self.out = folder, dict(state), rng, "out"
        self.users, self.originals, self.can_go_on = set(), {}, False
        self.configure()

    def configure(self):
        settings = {"kmeans": {"values": self.state["values"]}, "blocks": BLOCKS}
        study = {"graph": {"enabled": False}, "settings": settings, "algorithms": self.state["algorithms"]}
        self.project, self.results = Project(self.folder, results=self.out, **study), self.folder / self.out
        (self.folder / "settings.json").write_text(json.dumps(study))
        for seed, name in ((self.state["data"], "one"), (7, "two")):
            write_matrix(self.folder / f"{name}.tsv", seed, size=10)
        self.project.list_datasets(*((name, f"{name}.tsv", "") for name in self.state["datasets"]))

    def change(self, name):
        self.state[name] = self.rng.choice([choice for choice in CHOICES[name] if choice != self.state[name]])
        self.can_go_on = False
        self.configure()

    def until_accepted(self, attempt):
        """A user whose files are refused by name moves them."""
        code, said = attempt()
        if code and (named := re.search("holds (.*), which clustrobust did not write", said)):
            for name in named[1].split(", "):
                file = self.results / name
                assert file.read_text() in self.users
                file.rename(self.folder / file.read_text())
            code, said = attempt()
        assert code == 0, said

    def snakemake(self, target):
        def attempt():
            process = self.project.start(target, forked=True)
            said = process.communicate(timeout=900)[0]
            return process.returncode, said

        self.until_accepted(attempt)

    def any_file(self):
        files = sorted(file for file in self.results.rglob("*") if file.is_file() and file.stat().st_size)
        files = [file for file in files if file.suffix != ".log" and ".snakemake" not in file.parts]
        self.can_go_on = False
        ours = [file for file in files if file.read_bytes().decode("latin-1") not in self.users]
        return self.rng.choice(ours or [write_matrix(self.folder / "spare.tsv")])

    def delete(self):
        self.any_file().unlink()

    def damage(self):
        """Cuts a file off or changes one bit, and leaves its age."""
        file = self.any_file()
        content, aged = file.read_bytes(), file.stat()
        at = self.rng.randrange(len(content))
        file.write_bytes(content[:at] + self.rng.choice([b"", bytes([content[at] ^ 1]) + content[at + 1 :]]))
        os.utime(file, ns=(aged.st_atime_ns, aged.st_mtime_ns))

    def touch(self):
        os.utime(self.any_file())

    def plant(self):
        file = self.results / self.rng.choice(PLANTED)
        if not file.exists() or file.read_bytes().decode("latin-1") not in self.users:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text := f"the user's file {len(self.users)}")
            self.users.add(text)

    def archive(self):
        for records in (self.folder / ".snakemake", self.results / ".snakemake"):
            shutil.rmtree(records, ignore_errors=True)
        for file in self.folder.rglob("*"):
            os.utime(file, (1e9, 1e9))

    def strip(self):
        """The user takes their own files from the backups first."""
        name = self.rng.choice(["work", "work", "work/one", "logs", "tables", "choice"])
        for file in list((self.results / name).rglob("*")):
            if file.is_file() and (text := file.read_bytes().decode("latin-1")) in self.users:
                file.rename(self.folder / text)
        shutil.rmtree(self.results / name, ignore_errors=True)
        self.can_go_on &= name != "work"

    def copy(self):
        self.originals[self.out] = contents(self.results)
        self.out += "-copy"
        shutil.copytree(self.results, self.folder / self.out)
        self.configure()

    def move(self):
        """The results alone, or the whole project."""
        if self.rng.random() < 0.5:
            self.out += "-moved"
            self.results.rename(self.folder / self.out)
        else:
            self.folder = self.folder.rename(f"{self.folder}-moved")
        self.configure()

    def run_one_sweep(self):
        self.snakemake(f"{self.out}/memberships/one/{self.rng.choice(self.state['algorithms'])}.tsv.gz")

    def run(self):
        self.snakemake("write_tables")

    def choose(self):
        """With no input, if the folder should remember this very request."""
        inputs = [*(f"{name}.tsv" for name in self.state["datasets"]), "--config", "settings.json"]
        words = [COMMAND, "choose", "--out", self.out, *([] if self.can_go_on else inputs)]

        def attempt():
            done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
            return done.returncode, done.stdout + done.stderr

        self.until_accepted(attempt)
        self.can_go_on = True

    def kill(self):
        """Either Snakemake alone or all its processes, a moment after one of its jobs has started."""
        rng = self.rng
        jobs, pause, send = rng.randint(1, 7), rng.uniform(0, 0.4), rng.choice([os.kill, os.killpg])
        process = self.project.start(rng.choice(["write_tables", "choose"]))
        for line in process.stdout:
            if (jobs := jobs - line.startswith("    jobid:")) == 0:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(pause)
                with suppress(ProcessLookupError):
                    send(process.pid, signal.SIGKILL)
                break
        process.communicate(timeout=120)


STEPS = [*CHOICES, *CHOICES, "delete", "delete", "damage", "damage", "touch", "plant", "plant", "archive", "strip"]
STEPS += ["strip", "copy", "copy", "move", "move", "run_one_sweep", "run", "choose", "choose", "kill", "kill"]


@pytest.fixture
def fresh(tmp_path_factory):
    def results(state, step):
        name = "-".join([step, *(str(CHOICES[name].index(value)) for name, value in state.items())])
        return shared_folder(tmp_path_factory, name, lambda folder: getattr(Sequence(folder, state), step)()) / "out"

    return results


def tables_of_choice(results):
    return {name: content for name, content in contents(results / "choice").items() if name.endswith(".tsv")}


def served_in_silence(results):
    """The k-means memberships, if `load` gives them with no warning from a folder that it can check."""
    with suppress(InputError, UserWarning), warnings.catch_warnings(action="error", category=UserWarning):
        if (results / "work" / "one" / "prepare.json").exists():
            clustrobust.load(results).labels("one", "kmeans")
            return gzip.decompress((results / "memberships" / "one" / "kmeans.tsv.gz").read_bytes())
    return None


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLUSTROBUST_SEQUENCES", 2))))
def test_the_results_equal_a_fresh_runs(tmp_path, fresh, seed):
    rng, first = random.Random(seed), ("run", "choose")[seed % 2]
    sequence = Sequence(shutil.copytree(fresh(FIRST, first).parent, tmp_path / "study"), FIRST, rng)
    sequence.can_go_on = first == "choose"
    story = [first, *rng.choices(STEPS, k=6)]
    for step in story[1:]:
        sequence.change(step) if step in CHOICES else getattr(sequence, step)()
        if served := served_in_silence(sequence.results):
            states = (FIRST | {"data": sequence.state["data"], "values": values} for values in CHOICES["values"])
            files = (fresh(state, "run") / "memberships" / "one" / "kmeans.tsv.gz" for state in states)
            assert any(served == gzip.decompress(file.read_bytes()) for file in files), story

    getattr(sequence, first)()
    results, expected = sequence.results, fresh(sequence.state, first)
    if first == "run":
        ours = {name: content for name, content in outputs(results).items() if name != "tables/choice.tsv"}
        assert ours == outputs(expected), story
    else:
        assert tables_of_choice(results) == tables_of_choice(expected), story
    for name, original in sequence.originals.items():
        assert contents(sequence.folder / name) == original, story
        shutil.rmtree(sequence.folder / name)
    assert sequence.users <= {content.decode("latin-1") for content in contents(sequence.folder).values()}, story
