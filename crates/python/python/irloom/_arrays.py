"""MLIR's tensors as NumPy arrays, and back. Only this module needs NumPy, and it is imported when first used."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from irloom._mlir import float_table

_FLOATS = {"f16": "<f2", "f32": "<f4", "f64": "<f8"}
_COMPLEX = {"f32": "<c8", "f64": "<c16"}


def to_numpy(
    storage: ArrayLike, shape: list[int], name: str, width: int, is_complex: bool, packed: bool, splat: bool, raw: bool
) -> NDArray[Any]:
    """The array that `storage` holds. `name` is `signed`, `unsigned` or a float type's, and `width` is in bits."""
    data = np.asarray(storage)
    if packed:
        flat: NDArray[Any] = np.unpackbits(data, count=1 if splat else math.prod(shape), bitorder="little")
        flat = flat if raw else flat.view(np.bool_)
    elif is_complex and name in _COMPLEX and not raw:
        flat, is_complex = data.view(_COMPLEX[name]), False
    else:
        flat = _bits(data, width) if raw else _numbers(data, name, width)
    halves = [2] if is_complex else []
    array = np.broadcast_to(flat.reshape(halves), shape + halves) if splat else flat.reshape(shape + halves)
    array.flags.writeable = False
    return array


def _bits(data: NDArray[np.uint8], width: int) -> NDArray[Any]:
    """Each element as the narrowest unsigned integer that holds its bytes."""
    size = (width + 7) // 8
    if size > 8:
        raise TypeError(f"NumPy has no type of {width} bits; use `value`")
    whole = 1 << (size - 1).bit_length()
    if whole > size:
        data = np.pad(data.reshape(-1, size), ((0, 0), (0, whole - size))).ravel()
    return data.view(f"<u{whole}")


def _numbers(data: NDArray[np.uint8], name: str, width: int) -> NDArray[Any]:
    if name in _FLOATS:
        return data.view(_FLOATS[name])
    bits = _bits(data, width)
    spare = 8 * bits.itemsize - width
    if name == "signed" and width > 1:
        signed = bits.view(f"<i{bits.itemsize}")
        return signed << spare >> spare if spare else signed
    own = bits << spare >> spare if spare else bits
    if name in ("signed", "unsigned"):
        return own.view(np.bool_) if width == 1 else own
    with np.errstate(invalid="ignore"):
        values: NDArray[np.float32] = np.frombuffer(float_table(name), np.float64).astype(np.float32)[own]
    return values


def as_requested(array: NDArray[Any], dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    """What `__array__` has to give."""
    if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
        raise ValueError("another dtype needs a copy")
    return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))


def from_numpy(value: ArrayLike) -> tuple[str, bytes]:
    """The tensor type of an array, and its elements. Signed integers become signless ones."""
    array = np.asarray(value)
    bits = 8 * array.itemsize
    elements = {"b": "i1", "i": f"i{bits}", "u": f"ui{bits}"}
    if bits <= 64:
        elements["f"] = f"f{bits}"
    if bits <= 128:
        elements["c"] = f"complex<f{bits // 2}>"
    if array.dtype.kind not in elements or not issubclass(array.dtype.type, np.number | np.bool_):
        raise TypeError(f"an array of {array.dtype} cannot be a tensor; pass its bits with the tensor's type")
    dimensions = "".join(f"{size}x" for size in array.shape)
    data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    return f"tensor<{dimensions}{elements[array.dtype.kind]}>", data
