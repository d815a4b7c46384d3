"""SIMD vectors of 32 numbers, and single-instruction operations on 64-bit words, for numba kernels.

numba does not keep so short a loop in vector registers by itself. These are generic LLVM operations, which compile for
any processor. A vector has the type of the array that it was loaded from. Operations work element by element, and a
plain number stands for a vector filled with it. Integers compare as unsigned. Offsets count elements from the start of
a C-ordered array and are not checked.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

VECTOR_WIDTH = 32
CACHE_LINE = 64  # bytes
WORDS = CACHE_LINE // 8  # of 64 bits, in a cache line
Vector = Any  # for annotations


# Operations on the words of a bitset.


def _count_bits(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that has one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), emit


count_bits = cast(Callable[[int], int], intrinsic(_count_bits))
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))


# SIMD vectors.


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts at a cache line, so that no SIMD vector straddles two."""
    cells = math.prod(shape)
    memory = np.zeros(cells + CACHE_LINE, dtype)
    return memory[-memory.ctypes.data % CACHE_LINE // memory.itemsize :][:cells].reshape(shape)


class _VectorType(types.Type):
    def __init__(self, dtype: Any, count: int = VECTOR_WIDTH) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"SIMDVector({dtype}, {count})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: Any) -> None:
        super().__init__(
            manager, vector_type, ir.VectorType(manager.lookup(vector_type.dtype).get_value_type(), vector_type.count)
        )


_operation: Callable[..., Callable[..., Any]] = intrinsic  # callers do not pass the first parameter


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointed_type: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), context.get_value_type(pointed_type).as_pointer())


def _load(array: Any, count: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, signature.return_type), align=1)

    return _VectorType(array.dtype, count)(array, types.int64), emit


def _on_vectors(result: Any, operands: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """An operation whose `emit` takes a builder and the operands, all as vectors like the first."""

    def with_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, vectors = arguments[0].type, []
        for value, kind in zip(arguments, signature.args, strict=True):
            if not isinstance(kind, _VectorType):
                number = context.cast(builder, value, kind, operands[0].dtype)
                first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
                value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))
            vectors.append(value)
        return emit(builder, *vectors)

    return result(*operands), with_vectors


def _call(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    function = ir.FunctionType(result, [vector.type for vector in vectors])
    overload = f"llvm.{name}.v{vectors[0].type.count}{vectors[0].type.element.intrinsic_name}"
    return builder.call(get_or_insert_function(builder.module, function, overload), vectors)


def _choose(comparison: str, values: Any, others: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(values.dtype, types.Float) else builder.icmp_unsigned
        return builder.select(compare(comparison, left, right), left, right)

    return _on_vectors(values, (values, others), emit)


@_operation
def load(_: Any, array: Any, offset: Any) -> Any:
    return _load(array, VECTOR_WIDTH)


@_operation
def load_words(_: Any, array: Any, offset: Any) -> Any:
    """A shorter vector, of WORDS elements."""
    return _load(array, WORDS)


@_operation
def store(_: Any, array: Any, offset: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, values), align=1)

    return types.void(array, types.int64, _VectorType(array.dtype, values.count)), emit


@_operation
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring an element into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, types.uint8)
        for_reading, to_keep, of_data = map(ir.IntType(32), (0, 2, 1))
        function = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        declared = get_or_insert_function(builder.module, function, "llvm.prefetch.p0")
        builder.call(declared, [address, for_reading, to_keep, of_data])

    return types.void(array, types.int64), emit


@_operation
def zeros(_: Any, array: Any) -> Any:
    """A vector of zeros, of the array's type."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return _VectorType(array.dtype)(array), emit


@_operation
def larger(_: Any, values: Any, others: Any) -> Any:
    return _choose(">", values, others)


@_operation
def smaller(_: Any, values: Any, others: Any) -> Any:
    return _choose("<", values, others)


@_operation
def add(_: Any, values: Any, others: Any) -> Any:
    return _on_vectors(values, (values, others), lambda builder, left, right: builder.fadd(left, right))


@_operation
def multiply(_: Any, values: Any, others: Any) -> Any:
    return _on_vectors(values, (values, others), lambda builder, left, right: builder.fmul(left, right))


@_operation
def subtract(_: Any, values: Any, others: Any) -> Any:
    return _on_vectors(values, (values, others), lambda builder, left, right: builder.fsub(left, right))


@_operation
def multiply_add(_: Any, values: Any, factors: Any, terms: Any) -> Any:
    """With one rounding, on a processor that has the instruction."""
    operands = values, factors, terms
    return _on_vectors(values, operands, lambda builder, *vectors: _call(builder, "fmuladd", vectors[0].type, *vectors))


@_operation
def rounded(_: Any, values: Any) -> Any:
    return _on_vectors(values, (values,), lambda builder, vector: _call(builder, "rint", vector.type, vector))


@_operation
def as_doubles(_: Any, values: Any) -> Any:
    doubles = ir.VectorType(ir.DoubleType(), VECTOR_WIDTH)
    return _on_vectors(_VectorType(types.float64), (values,), lambda builder, vector: builder.fpext(vector, doubles))


@_operation
def either(_: Any, values: Any, others: Any) -> Any:
    """Bitwise or."""
    return _on_vectors(values, (values, others), lambda builder, left, right: builder.or_(left, right))


@_operation
def without(_: Any, values: Any, others: Any) -> Any:
    """Bitwise `values & ~others`."""
    return _on_vectors(values, (values, others), lambda builder, left, right: builder.and_(left, builder.not_(right)))


@_operation
def bits_set(_: Any, words: Any) -> Any:
    """The number of set bits in a vector of 64-bit words."""

    def emit(builder: Any, vector: Any) -> Any:
        return _call(builder, "vector.reduce.add", vector.type.element, _call(builder, "ctpop", vector.type, vector))

    return _on_vectors(types.int64, (words,), emit)


@_operation
def smallest(_: Any, values: Any) -> Any:
    """The smallest element of a vector of integers."""

    def emit(builder: Any, vector: Any) -> Any:
        return builder.zext(_call(builder, "vector.reduce.umin", vector.type.element, vector), ir.IntType(64))

    return _on_vectors(types.int64, (values,), emit)


@_operation
def at_most(_: Any, values: Any, limit: Any) -> Any:
    """An integer whose bit i is set if element i is at most `limit`."""

    def emit(builder: Any, vector: Any, limits: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(values.dtype, types.Float) else builder.icmp_unsigned
        return builder.zext(builder.bitcast(compare("<=", vector, limits), ir.IntType(values.count)), ir.IntType(64))

    return _on_vectors(types.int64, (values, limit), emit)
