"""Explicit SIMD for Numba: a ``Vector`` value is a few vector registers' worth of floats.

They are generic LLVM vectors, which compile to AVX-512, AVX2 or NEON alike. ``+``, ``-``, ``*``
and ``/`` work lane by lane, and a plain number on the right is repeated in every lane.
"""

import operator
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.registry import cpu_target
from numba.core.typing import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_, _CPU, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
_AVX512 = "+avx512f" in _FEATURES.split(",")
# Four running values must fit the registers with room to spare: 4 of AVX-512's 32 registers
# each, and otherwise 2 of AVX2's 16 or 4 of NEON's 32.
LANE_BYTES = 256 if _AVX512 else 64
# AMD's Zen adds on other units than it multiplies, so a subtraction beside each product is free.
FREE_SUBTRACTION = _CPU.startswith("znver")
SQUARE = 8
_INT = ir.IntType(32)
_Values = Sequence[ir.Value]
# What Numba asks of an intrinsic: its signature, and the function that emits its code.
_Typed = tuple[Signature, Callable[..., ir.Value]]


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: types.Float) -> None:
        self.dtype, self.count = dtype, LANE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype}, {self.count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: DataModelManager, lanes: Vector) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _pick(
    builder: ir.IRBuilder, vector: ir.Value, places: Sequence[int], second: ir.Value = None
) -> ir.Value:
    mask = ir.Constant(ir.VectorType(_INT, len(places)), list(places))
    return builder.shuffle_vector(vector, vector if second is None else second, mask)


def _repeat(builder: ir.IRBuilder, number: ir.Value, count: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(number.type, 1), None)
    return _pick(builder, builder.insert_element(empty, number, _INT(0)), [0] * count)


def _constant(like: ir.Value, number: float) -> ir.Value:
    return ir.Constant(like.type, [number] * like.type.count)


def _call(builder: ir.IRBuilder, name: str, *arguments: ir.Value) -> ir.Value:
    kind = arguments[0].type
    signature = ir.FunctionType(kind, [argument.type for argument in arguments])
    name = name.format(f"v{kind.count}{kind.element.intrinsic_name}")
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _address(
    context: BaseContext,
    builder: ir.IRBuilder,
    array_type: types.Array,
    array: ir.Value,
    at: ir.Value,
    count: int,
) -> ir.Value:
    start = builder.gep(context.make_array(array_type)(context, builder, array).data, [at])
    vector = ir.VectorType(context.get_value_type(array_type.dtype), count)
    return builder.bitcast(start, vector.as_pointer())


def _memory(access: Callable[..., object]) -> Callable[..., ir.Value]:
    """An intrinsic ``(array, at, lanes)`` on the elements of a C array from flat place ``at``."""

    def typer(_: object, array: types.Array, at: types.Integer, lanes: Vector) -> _Typed:
        def emit(context: BaseContext, builder: ir.IRBuilder, __: object, values: _Values) -> None:
            address = _address(context, builder, array, values[0], values[1], lanes.count)
            access(builder, address, values[2], array.dtype.bitwidth > lanes.dtype.bitwidth)

        return types.void(array, types.intp, lanes), emit

    return intrinsic(typer)  # type: ignore[no-any-return]


def _add_to(builder: ir.IRBuilder, address: ir.Value, lanes: ir.Value, widen: bool) -> None:
    if widen:
        lanes = builder.fpext(lanes, ir.VectorType(ir.DoubleType(), lanes.type.count))
    builder.store(
        builder.fadd(builder.load(address, align=1, typ=lanes.type), lanes), address, align=1
    )


store = _memory(lambda b, address, lanes, _: b.store(lanes, address, align=1))
# Float32 lanes may be added to a float64 array.
add_to = _memory(_add_to)


@intrinsic
def load(_: object, array: types.Array, at: types.Integer) -> _Typed:
    """The elements of a C array from flat place ``at`` on."""
    lanes = Vector(array.dtype)

    def emit(context: BaseContext, builder: ir.IRBuilder, __: object, values: _Values) -> ir.Value:
        address = _address(context, builder, array, values[0], values[1], lanes.count)
        return builder.load(address, align=1, typ=context.get_value_type(lanes))

    return lanes(array, types.intp), emit


@intrinsic
def filled(_: object, array: types.Array, number: types.Number) -> _Typed:
    """``number`` in every lane, in the precision of ``array``."""
    lanes = Vector(array.dtype)
    return lanes(array, array.dtype), lambda c, b, s, values: _repeat(b, values[1], lanes.count)


@intrinsic
def copy_transposed(
    _: object,
    source: types.Array,
    at: types.Integer,
    centre: types.Array,
    column: types.Integer,
    target: types.Array,
    to: types.Integer,
) -> _Typed:
    """``target[..., c, r] = source[r, c] - centre[column + c]`` for a square of side SQUARE.

    ``at`` and ``to`` are the flat places of the two corners.
    """

    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values
    ) -> ir.Value:
        def lines(which: int, count: int) -> list[ir.Value]:
            kind, array, corner = signature.args[which], values[which], values[which + 1]
            shape = context.make_array(kind)(context, builder, array).shape
            width = builder.extract_value(shape, kind.ndim - 1)
            places = (builder.add(corner, builder.mul(width, width.type(i))) for i in range(count))
            return [_address(context, builder, kind, array, place, SQUARE) for place in places]

        vector = ir.VectorType(context.get_value_type(source.dtype), SQUARE)
        middle, *rows = (
            builder.load(a, align=1, typ=vector) for a in lines(2, 1) + lines(0, SQUARE)
        )
        rows, half = [builder.fsub(row, middle) for row in rows], SQUARE // 2
        # Interleaving each row with the one half the square below, log2(side) times, transposes.
        weaves = [[i // 2 + start + i % 2 * SQUARE for i in range(SQUARE)] for start in (0, half)]
        for _ in range(half.bit_length()):
            rows = [_pick(builder, rows[i], w, rows[i + half]) for i in range(half) for w in weaves]
        for row, address in zip(rows, lines(4, SQUARE), strict=True):
            builder.store(row, address, align=1)

    return types.void(source, types.intp, centre, types.intp, target, types.intp), emit


def _lanewise(
    emit: Callable[..., ir.Value], result: Callable[[Vector], types.Type] = lambda x: x
) -> Callable[..., ir.Value]:
    """An intrinsic of one to three operands, of which all but the first may be plain numbers."""

    def typed(lanes: types.Type, *others: types.Type) -> _Typed | None:
        if not isinstance(lanes, Vector):
            return None

        def generate(_: object, builder: ir.IRBuilder, __: object, values: _Values) -> ir.Value:
            wide = [
                value
                if isinstance(value.type, ir.VectorType)
                else _repeat(builder, value, lanes.count)
                for value in values
            ]
            return emit(builder, *wide)

        operands = [lanes if isinstance(other, Vector) else lanes.dtype for other in others]
        return result(lanes)(lanes, *operands), generate

    typers: list[Callable[..., _Typed | None]] = [
        lambda _, x: typed(x),
        lambda _, x, y: typed(x, y),
        lambda _, x, y, z: typed(x, y, z),
    ]
    return intrinsic(typers[emit.__code__.co_argcount - 2])  # type: ignore[no-any-return]


def _lower(builder: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


def _higher(builder: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _multiply_add(builder: ir.IRBuilder, x: ir.Value, y: ir.Value, z: ir.Value) -> ir.Value:
    return _call(builder, "llvm.fmuladd.{}", x, y, z)


def _any_below(builder: ir.IRBuilder, x: ir.Value, y: ir.Value) -> ir.Value:
    bits = builder.bitcast(builder.fcmp_ordered("<", x, y), ir.IntType(x.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _fold(combine: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
    """Combine all lanes into one number, by halves and so in a fixed order."""

    def emit(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
        while (count := x.type.count) > 1:
            halves = range(count // 2), range(count // 2, count)
            x = combine(builder, *(_pick(builder, x, half) for half in halves))
        return builder.extract_element(x, _INT(0))

    return _lanewise(emit, lambda lanes: lanes.dtype)


def _inverse_root_guess(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """AVX-512's 14-bit estimate of 1 / sqrt(x), a register at a time."""
    count, double = x.type.count, isinstance(x.type.element, ir.DoubleType)
    if count > (8 if double else 16):
        halves = range(count // 2), range(count // 2, count)
        low, high = (_inverse_root_guess(builder, _pick(builder, x, half)) for half in halves)
        return _pick(builder, low, range(count), high)
    name = f"llvm.x86.avx512.rsqrt14.{'pd' if double else 'ps'}.512"
    return _call(builder, name, x, x, ir.IntType(count)(-1))


def _root(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """The square root. Refining AVX-512's guess takes a third of the time of its exact root."""
    if not _AVX512:
        return _call(builder, "llvm.sqrt.{}", x)
    double = isinstance(x.type.element, ir.DoubleType)
    # The floor keeps the guess finite, so that the root of 0 is 0.
    guess = _inverse_root_guess(
        builder, _higher(builder, x, _constant(x, 2.0 ** (-1022 if double else -126)))
    )
    rough = builder.fmul(x, guess)
    near_one = builder.fmul(rough, guess)
    # The series of 1 / sqrt(t) about 1: two terms leave 6e-9, and three leave 6e-13.
    *terms, last = (1.875, -1.25, 0.375) if double else (1.5, -0.5)
    factor = _constant(x, last)
    for term in reversed(terms):
        factor = _multiply_add(builder, factor, near_one, _constant(x, term))
    return builder.fmul(rough, factor)


root = _lanewise(_root)
lower = _lanewise(_lower)
higher = _lanewise(_higher)
multiply_add = _lanewise(_multiply_add)
any_below = _lanewise(_any_below, lambda _: types.boolean)
differs = _lanewise(
    lambda b, x, y: b.select(b.fcmp_ordered("!=", x, y), _constant(x, 1), _constant(x, 0))
)
total = _fold(lambda builder, x, y: builder.fadd(x, y))
lowest = _fold(_lower)
highest = _fold(_higher)
magnitude = _lanewise(lambda builder, x: _call(builder, "llvm.fabs.{}", x))


@type_callable(operator.add)
@type_callable(operator.sub)
@type_callable(operator.mul)
@type_callable(operator.truediv)
def _type_arithmetic(_: object) -> Callable[[types.Type, types.Type], Vector | None]:
    return lambda x, y: x if isinstance(x, Vector) else None


def _define(symbol: Callable[..., object], instruction: str) -> None:
    def emit(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values
    ) -> ir.Value:
        (lanes, other), (x, y) = signature.args, values
        if not isinstance(other, Vector):
            y = _repeat(builder, context.cast(builder, y, other, lanes.dtype), lanes.count)
        return getattr(builder, instruction)(x, y)

    for other in Vector, types.Number:
        lower_builtin(symbol, Vector, other)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
