"""Snakemake, forked from a process that has imported it already, which halves the cost of each start in the tests."""

import atexit
import functools
import gc
import os
import sys
from contextlib import ExitStack

from clustrobust.jobs.forkserver import ADDRESS, delegate, serve_jobs, serving


@functools.cache
def server_address():
    until_exit = ExitStack()
    until_exit.enter_context(serving([sys.executable, __file__, "--serve"], dict(os.environ)))
    atexit.register(until_exit.close)
    return os.environ.pop(ADDRESS)


def run_snakemake(arguments):
    del os.environ[ADDRESS]
    for name in [name for name in sys.modules if name.partition(".")[0] == "clustrobust"]:
        del sys.modules[name]  # the workflow may be a copy with a library of its own
    sys.argv[1:] = arguments
    try:
        return snakemake.cli.main()
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return int(bool(stop.code))
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()


if __name__ == "__main__" and sys.argv[1] == "--serve":
    import snakemake.cli

    snakemake.cli.get_argument_parser()
    gc.freeze()
    serve_jobs(int(sys.argv[2]), lambda arguments: None, run_snakemake)
elif __name__ == "__main__":
    code = delegate(sys.argv[1:])
    sys.exit("The server has ended." if code is None else code)
