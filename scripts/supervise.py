"""Runs another of these scripts under a time limit, and records how it ended. `Job` describes the options."""

import argparse
import sys
from pathlib import Path

from clustrobust.installation import SCRIPTS
from clustrobust.study.supervisor import Job, supervise

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False, argument_default=argparse.SUPPRESS)
for names, kind in [
    ("title fingerprint limit refusal", str),
    ("results status log", Path),
    ("minutes", float),
    ("threads memory-mb memory-cap-mb attempt", int),
]:
    for name in names.split():
        parser.add_argument(f"--{name}", type=kind)
for name in ("requires", "gathers", "sources", "reads", "writes"):
    parser.add_argument(f"--{name}", type=Path, action="append")
parser.add_argument("--essential", action="store_true")
parser.add_argument("--python", default=sys.executable, help="what runs the script")
parser.add_argument("script", help="its name in this folder, or its full path")
parser.add_argument("arguments", nargs=argparse.REMAINDER, default=[], help="the script's own")
options = vars(parser.parse_args())
command = [options.pop("python"), SCRIPTS / options.pop("script"), *options.pop("arguments")]
sys.exit(supervise(Job(command, **options)))
