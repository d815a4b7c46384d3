"""A small study in a scratch folder, run through the real workflow."""

import csv
import fcntl
import gzip
import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

import quick_snakemake
from clustrobust.jobs.forkserver import ADDRESS
from support import ROOT, planted

COMMAND = Path(sys.executable).with_name("clustrobust")
# Quick, since they compile nothing.
ESTIMATOR = {"estimator": "sklearn.cluster.AgglomerativeClustering", "vary": "n_clusters", "values": [3, 5]}
SCRIPT = """
import os, pathlib, signal, sys, time
matrix, labels, value, mood_file = sys.argv[1:]
mood = pathlib.Path(mood_file).read_text() if os.path.exists(mood_file) else "fine"
if mood == "raise":
    sys.exit("the licence server is down")
if mood == "crash":
    os.kill(os.getppid(), signal.SIGSEGV)
if mood == "hang":
    pathlib.Path(mood_file + ".pid").write_text(str(os.getpid()))
    time.sleep(120)
if mood.startswith("take "):
    megabytes, seconds = map(int, mood.split()[1:])
    held = b"x" * (megabytes * 10**6)
    time.sleep(seconds)
rows = len(open(matrix).readlines()) - 1
open(labels, "w").write("".join(f"{row // int(value)}\\n" for row in range(rows)))
"""


def command(folder, line, code=0):
    done = subprocess.run([COMMAND, *shlex.split(line, comments=True)], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def ages(folder, pattern):
    return {file: file.stat().st_mtime_ns for file in folder.glob(pattern)}


def write_matrix(path, seed=0, size=20):
    matrix, _ = planted(seed, groups=4, size=size, samples=12, noise=0.4, loose=20, missing=0.01)
    lines = ["\t".join(["id", *(f"s{column}" for column in range(matrix.shape[1]))])]
    lines += ("\t".join([f"g{at}", *(f"{value:.4f}" for value in row)]) for at, row in enumerate(matrix))
    path.write_text("\n".join(lines) + "\n")
    return path


def read_rows(path):
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def outputs(results):
    """The bytes of every table, membership and item file."""
    folders = (results / name for name in ("tables", "memberships", "items"))
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(results)): file.read_bytes() for file in files}


def choice_files(results):
    """The content of each file that `choose` gives a user, bar the report.

    A PDF counts by its name: its coordinates have more digits than the tables, and its PNG shows the same figure.
    """
    files = [results / "tables" / "choice.tsv", *filter(Path.is_file, results.glob("choice/**/*"))]
    return {
        str(file.relative_to(results)): None if file.suffix == ".pdf" else hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
    }


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def copy_checkout(target):
    for name in ("workflow", "config", "envs", "profiles", "resources", "scripts"):
        shutil.copytree(ROOT / name, target / name)
    for name in ("Snakefile", "pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, target)
    return target


class Project:
    def __init__(self, folder, checkout=ROOT, **config):
        self.folder, self.checkout = folder, checkout
        self.results = folder / "results" / "sheet"
        # No test may fall back on the real GEO. Nothing listens on port 1.
        self.config = {
            "datasets": "sheet.tsv",
            "geo": {"base_url": "http://127.0.0.1:1/geo", "outage_minutes": 0},
        } | config
        self.environment = {}
        folder.mkdir(exist_ok=True)

    def list_datasets(self, *rows, columns=("dataset", "source", "threshold")):
        with (self.folder / "sheet.tsv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter="\t").writerows([columns, *rows])

    def generate_datasets(self, *names):
        files = (write_matrix(self.folder / f"matrix{seed}.tsv", seed).name for seed in range(len(names)))
        self.list_datasets(*((name, file, 0.8) for name, file in zip(names, files, strict=True)))

    def add_command(self, name):
        """A plug-in that puts each `value` consecutive rows together, unless `set_mood` says otherwise."""
        (self.folder / "blocks.py").write_text(SCRIPT)
        # The mood's file is no word of the command, so that changing it is no edit to the plug-in.
        words = [sys.executable, "blocks.py", "{input}", "{output}", "{value}", "{mood}"]
        plugin = {"command": words, "values": [10, 20], "mood": f"{len(self.config.get('settings', {}))}.mood"}
        self.config.setdefault("settings", {})[name] = plugin
        self.config.setdefault("algorithms", []).append(name)

    def set_mood(self, name, mood):
        file = self.folder / self.config["settings"][name]["mood"]
        file.write_text(mood)
        return file.with_name(f"{file.name}.pid")

    def start(self, *arguments, cores=2, forked=False):
        """A Snakemake that is `forked` starts sooner, but cannot be killed or given another Python path."""
        (self.folder / "study.json").write_text(json.dumps(self.config))
        program = [quick_snakemake.__file__] if forked else ["-m", "snakemake"]
        command = [sys.executable, *program, *arguments, "--snakefile", self.checkout / "Snakefile"]
        command += ["--configfile", "study.json", "--cores", str(cores), "--nocolor"]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | self.environment | ({ADDRESS: quick_snakemake.server_address()} if forked else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # Tests that a shell started in the background would pass on its ignoring of Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *arguments, cores=2, fails=False):
        process = self.start(*arguments, cores=cores, forked=not self.environment)
        output = process.communicate(timeout=900)[0]
        assert bool(process.returncode) == fails, output
        return output

    def planned(self, *arguments):
        """The jobs that a run would do, as "rule dataset algorithm"."""
        jobs = []
        for line in self.run(*arguments, "--dry-run").splitlines():
            if line.startswith(("rule ", "localrule ", "checkpoint ", "localcheckpoint ")):
                jobs.append(line.split()[1].rstrip(":"))
            elif line.startswith("    wildcards: "):
                jobs[-1] += "".join(f" {pair.partition('=')[2].rstrip(',')}" for pair in line.split()[1:])
        return {job.replace("list_finished algorithms", "list_finished") for job in jobs} - {"all"}

    def table(self, name):
        return read_rows(self.results / "tables" / f"{name}.tsv")

    def statuses(self):
        return {(row["dataset"], row["algorithm"]): row["status"] for row in self.table("robustness")}


def shared_folder(tmp_path_factory, name, fill):
    """A folder that is filled once, whichever of pytest's workers asks first. Tests that change it take a copy."""
    top = tmp_path_factory.getbasetemp()
    folder = (top.parent if "PYTEST_XDIST_WORKER" in os.environ else top) / "shared" / name
    folder.parent.mkdir(exist_ok=True)
    with folder.with_name(f"{name}.lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not os.fstat(lock.fileno()).st_size:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            lock.write("filled")
    return folder


def contents(folder):
    """Every file's bytes, but for the logs."""
    files = (file for file in folder.rglob("*") if file.is_file() and {"logs", ".snakemake"}.isdisjoint(file.parts))
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}
