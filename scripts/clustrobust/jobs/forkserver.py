"""A process that imports each library once and forks the jobs of a local run, which would each spend a second on that.

A job's command hands its arguments, environment and open files to it, and waits for the exit code. Every job imports
this module first, so it imports little.
"""

import fcntl
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ADDRESS = "CLUSTROBUST_FORKSERVER"  # the environment variable that holds the socket's path


def delegate(arguments: list[str]) -> int | None:
    """The job's exit code; or None if there is no server to run it."""
    with socket.socket(socket.AF_UNIX) as server:
        try:
            server.connect(os.environ[ADDRESS])
        except (KeyError, OSError):
            return None
        socket.send_fds(server, [b"\n"], [1, 2])
        server.sendall(json.dumps([arguments, os.getcwd(), dict(os.environ)]).encode() + b"\n")  # noqa: PTH109
        return next(iter(server.recv(1)), 1)


@contextmanager
def serving(command: list[str], environment: dict[str, str]) -> Iterator[None]:
    """The `command` must call `serve_jobs`. The socket is in a folder that only this user can open."""
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(f"{folder}/jobs")
        except OSError:  # the path is too long for a socket, and each job starts on its own
            yield
            return
        listener.listen()
        os.environ[ADDRESS], handle = listener.getsockname(), listener.fileno()
        with subprocess.Popen([*command, str(handle)], stdin=subprocess.PIPE, env=environment, pass_fds=[handle]):
            listener.close()
            yield


def serve_jobs(handle: int, prepare: Callable[[list[str]], None], run: Callable[[list[str]], int]) -> None:
    """Until the workflow closes this process's standard input. Both functions take a job's arguments."""
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    with socket.socket(fileno=handle) as listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as client, suppress(OSError, ValueError):  # the client may have been killed
                streams = socket.recv_fds(client, 1, 2)[1]
                arguments, folder, environment = json.loads(client.makefile("rb").readline())
                prepare(arguments)
                if os.fork() == 0:
                    listener.close()
                    signal.signal(signal.SIGINT, on_interrupt)
                    try:
                        _become_job(client, streams, folder, environment)
                        client.send(bytes([run(arguments)]))
                    except Exception:
                        sys.excepthook(*sys.exc_info())
                    finally:
                        os._exit(0)
                for stream in streams:
                    os.close(stream)
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _become_job(client: socket.socket, streams: list[int], folder: str, environment: dict[str, str]) -> None:
    for number, stream in enumerate(streams, 1):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    # The client sends nothing more, so this signal means that it has been stopped.
    signal.signal(signal.SIGIO, signal.default_int_handler)
    fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
