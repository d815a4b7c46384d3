"""Runs another rule script under a time limit and records how it ended. Usage: supervise.py LOG < ORDER"""

import json
import sys

from clustrobust.study.supervisor import Order, supervise

sys.exit(supervise(Order(**json.load(sys.stdin), log=sys.argv[1])))
