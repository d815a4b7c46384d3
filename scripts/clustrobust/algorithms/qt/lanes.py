"""A vector of 32 unsigned 16-bit numbers (one cache line) for numba kernels.

numba does not keep so short a loop in vector registers by itself. These are generic LLVM operations, which compile
for any processor. Offsets count elements from the start of a C-ordered array and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model

LANES = 32
_VECTOR = ir.VectorType(ir.IntType(16), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()
_operation: Callable[..., Callable[..., Any]] = intrinsic  # callers do not pass the first parameter


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=2)

    return _lanes(array, types.int64), emit


@_operation
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)

    return types.void(array, types.int64, _lanes), emit


@_operation
def larger(_: Any, left: Any, right: Any) -> Any:
    """The maximum, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_unsigned(">", *arguments), *arguments)

    return _lanes(_lanes, _lanes), emit


@_operation
def smallest(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_VECTOR.element, [_VECTOR])
        reduce = get_or_insert_function(builder.module, shape, f"llvm.vector.reduce.umin.v{LANES}i16")
        return builder.zext(builder.call(reduce, arguments), ir.IntType(64))

    return types.int64(_lanes), emit


@_operation
def at_most(_: Any, lanes: Any, limit: Any) -> Any:
    """An integer whose bit i is set if lane i is at most `limit`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), builder.trunc(arguments[1], _VECTOR.element), ir.IntType(32)(0))
        limits = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        bits = builder.bitcast(builder.icmp_unsigned("<=", arguments[0], limits), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(_lanes, types.int64), emit
