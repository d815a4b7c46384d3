"""Runs another of these scripts under a time limit, and records how it ended."""

import argparse
import sys
from pathlib import Path

from clustrobust.installation import SCRIPTS
from clustrobust.study.supervisor import Job, supervise

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False, argument_default=argparse.SUPPRESS)
parser.add_argument("--title", required=True, help="the job's name in messages")
parser.add_argument("--results", type=Path, required=True, help="the study's results folder")
parser.add_argument("--status", type=Path, required=True, help="where to record the outcome")
parser.add_argument("--log", type=Path, required=True, help="where the script's output goes")
parser.add_argument("--reads", type=Path, action="append", help="an input; if it is a status, it must be ok")
parser.add_argument("--gathers", type=Path, action="append", help="a status among the inputs that need not be ok")
parser.add_argument("--writes", type=Path, action="append", help="an output, which is left empty if the script fails")
parser.add_argument("--fingerprint", help="the hash of the job's settings and code, to be recorded")
parser.add_argument("--minutes", type=float, help="the time limit")
parser.add_argument("--limit", help="the config key that sets it")
parser.add_argument("--threads", type=int, help="as granted, to be recorded")
parser.add_argument("--memory-mb", type=int, help="as granted, to be recorded")
parser.add_argument("--memory-cap-mb", type=int, help="what all jobs on this machine may use together")
parser.add_argument("--attempt", type=int, help="on a cluster, which attempt this is")
parser.add_argument("--refusal", help="why the job is too large to start")
parser.add_argument("--essential", action="store_true", help="its failure stops the study")
parser.add_argument("--python", default=sys.executable, help="what runs the script")
parser.add_argument("script", help="its name in this folder, or its full path")
parser.add_argument("arguments", nargs=argparse.REMAINDER, default=[], help="the script's own")
options = vars(parser.parse_args())
command = [options.pop("python"), SCRIPTS / options.pop("script"), *options.pop("arguments")]
sys.exit(supervise(Job(command, **options)))
