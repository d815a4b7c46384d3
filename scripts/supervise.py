"""Runs another of these scripts under a time limit, and records how it ended. See clustrobust/jobs/supervisor.py."""

import sys

from clustrobust.jobs import forkserver

if sys.argv[1] == "--serve":
    from clustrobust.jobs import supervisor

    forkserver.serve_jobs(int(sys.argv[2]), supervisor.import_ahead, supervisor.main)
elif (code := forkserver.delegate(sys.argv[1:])) is None:
    from clustrobust.jobs import supervisor

    sys.exit(supervisor.main(sys.argv[1:]))
else:
    sys.exit(code)
