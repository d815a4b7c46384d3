"""`snakemake --logger clustrobust`: a progress bar on standard error, and the usual messages on standard output.

Snakemake finds a logger by its package's name, so this one cannot live inside `clustrobust`.
"""

import logging
import os
import sys
from contextlib import suppress
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

BAR = "{percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt} jobs, {elapsed}"


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False
    bar: Any = None

    def __post_init__(self) -> None:
        logging.raiseExceptions = False  # or a full disk gives a traceback for each line of Snakemake's own log

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm  # not above, as any Snakemake that finds this package imports it

        with suppress(OSError):  # unbuffered, so that a full disk leaves nothing to complain of at exit
            os.write(sys.stdout.fileno(), f"{self.format(record)}\n".encode(errors="backslashreplace"))
        event, fields = getattr(record, "event", None), vars(record)
        if event == LogEvent.RUN_INFO and self.bar is None:
            self.bar = tqdm(total=fields["stats"]["total"], bar_format=BAR)
        elif event == LogEvent.PROGRESS and self.bar is not None:
            if self.bar.disable:  # an error closed it, but on a cluster the study goes on
                self.bar = tqdm(total=fields["total"], initial=fields["done"], bar_format=BAR)
            self.bar.total = fields["total"]  # it grows once the finished sweeps are known
            self.bar.update(fields["done"] - self.bar.n)
        elif event == LogEvent.JOB_ERROR and self.bar is not None:
            self.bar.leave = False
            self.bar.close()

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        super().close()
