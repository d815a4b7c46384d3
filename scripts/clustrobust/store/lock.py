"""Whether a results folder can be written: by this run alone, and at all."""

import errno
import fcntl
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from clustrobust.errors import ClustrobustError, chain_of
from clustrobust.store.layout import Layout

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PROBE_BYTES = 2**16


@contextmanager
def locked(layout: Layout) -> Iterator[int]:
    """Yield the lock's file descriptor. Unlike Snakemake's lock, this one ends with the process, however that ends."""
    layout.work.mkdir(parents=True, exist_ok=True)
    with layout.lock_file.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise busy(layout) from None
        except OSError as error:
            print(
                f"Warning: {layout.root.absolute()} cannot be locked ({error.strerror}). "
                "Start no second run into it until this one has ended.",
                file=sys.stderr,
            )
        yield lock.fileno()


def busy(layout: Layout) -> ClustrobustError:
    return ClustrobustError(
        f"another run is writing to {layout.root.absolute()}. Wait for it, or choose another folder."
    )


def write_fault(folders: Iterable[Path]) -> str | None:
    """Why one of the folders cannot be made or written to, found by trying."""
    for folder in folders:
        nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
        try:
            with tempfile.TemporaryFile(dir=nearest, prefix=".partial-") as probe:
                probe.write(bytes(PROBE_BYTES))
        except OSError as error:
            return cannot_write(nearest, error)
    return None


def lack_of_room(error: BaseException) -> OSError | None:
    """The full disk or quota behind an error, if there is one."""
    return next((cause for cause in chain_of(error) if isinstance(cause, OSError) and cause.errno in NO_ROOM), None)


def cannot_write(place: Path | str, error: OSError) -> str:
    remedy = "Make room there" if error.errno in NO_ROOM else "Make it a folder that you may write to"
    return f"cannot write to {Path(place).absolute()} ({error.strerror}). {remedy}, and the same command will carry on."


def recorded_write_fault(layout: Layout) -> str | None:
    """What a job of the latest run met. On a full disk it could leave only an empty file."""
    if not layout.unwritable_file.exists():
        return None
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return layout.unwritable_file.read_text(encoding="utf-8") or cannot_write(layout.root, full)
