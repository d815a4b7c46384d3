"""Single-instruction operations on the 64-bit words of a bitset, for numba kernels."""

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.extending import intrinsic


def _count_bits(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


def _lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that has one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), emit


count_bits = cast(Callable[[int], int], intrinsic(_count_bits))
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
