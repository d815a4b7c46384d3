"""Reading a built-in method's declaration without importing its module, which would need numpy and numba."""

import ast
import functools
from pathlib import Path

from clustrobust.algorithms.method import Method
from clustrobust.errors import InputError
from clustrobust.study.bundle import PACKAGE


def module_path(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")


@functools.cache
def declaration(module: str) -> Method:
    path = module_path(module)
    try:
        for statement in ast.parse(path.read_bytes(), str(path)).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id="METHOD")], value=value):
                    return eval(compile(ast.Expression(value), path, "eval"), {"Method": Method})
    except (OSError, SyntaxError, TypeError) as error:
        raise InputError(f"{path}: {error}") from None
    except NameError as error:
        raise InputError(f"{path}: METHOD can hold only literals, built-ins and lambdas, but {error}.") from None
    raise InputError(f"{path}: the module has no `METHOD = Method(...)`. See docs/algorithms.md.")
