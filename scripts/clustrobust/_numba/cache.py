"""The `@kernel` decorator: a function that numba compiles once for an installation.

numba's own cache writes inside the package, misses an edit to a callee in another file, and can file code under the
wrong signature when two processes add to its index at once. Here each compiled form is one file, and there is no index.
"""

import contextlib
import functools
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from clustrobust._utils.hashing import code_hash, digest
from clustrobust.files import atomic, sha256
from clustrobust.installation import CACHE


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` for a module-level function, with its `options`. The kernel releases the GIL."""
    if function is None:
        return functools.partial(kernel, **options)
    compiled: Any = numba.njit(function, nogil=True, **options)
    compiled._cache = _CompiledForms(function)
    return compiled


def start_compiler() -> None:
    """What numba does before it can load a first kernel, which takes half a second."""
    cpu_target.target_context.refresh()


class _CompiledForms(NullCache):
    """A kernel's machine code, in a folder named by the hash of its module and of all that the module imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        source = Path(inspect.getfile(function)).resolve()
        self._folder = CACHE / "numba" / code_hash(source)
        self._name = f"{function.__module__}.{function.__qualname__}"
        # A process remembers `code_hash`, so only a fresh checksum shows that a module was edited and reloaded.
        self._versions = sha256(source), numba.__version__, sys.implementation.cache_tag

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        try:
            stored = pickle.loads(self._file(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses that only this process can use
            return
        # Where the folder cannot be written, each process compiles for itself.
        with contextlib.suppress(OSError), atomic(self._file(signature, result.codegen)) as scratch:
            scratch.write_bytes(dumps(result._reduce()))

    def _file(self, signature: Any, codegen: Any) -> Path:
        processor = codegen.magic_tuple()
        return self._folder / f"{self._name}-{digest([repr(signature), processor, self._versions])}.nbc"
