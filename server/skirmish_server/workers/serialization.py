"""Pickling between the server and its workers. Each process encodes or decodes a table once."""

import pickle
from collections.abc import Callable
from hashlib import sha256
from types import SimpleNamespace
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

from msgspec import Raw, msgpack

from skirmish_rules.table.terrain import Table

type EncodedTable = tuple[bytes, bytes]
"""The digest of a table's msgpack encoding, and that encoding."""

_encodings_by_table: WeakKeyDictionary[Table, EncodedTable] = WeakKeyDictionary()
_tables_by_digest: WeakValueDictionary[bytes, Table] = WeakValueDictionary()


class Payload(NamedTuple):
    """A pickled value, laid out so that the event loop copies none of its large parts."""

    pieces: list[bytes]
    """The pickle stream. A large `bytes` object is a piece of its own."""
    buffers: list[bytes]
    """The out-of-band data of each `Serialized` in the value."""


class Serialized[T]:
    """A value that is pickled on its own, so that a long list can be transferred in slices."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return Serialized, (pickle.PickleBuffer(self._data),)

    @staticmethod
    def from_value[V](value: V) -> Serialized[V]:
        """`value` must contain no other `Serialized`."""
        return Serialized(b"".join(serialize_value(value).pieces))

    def load_value(self) -> T:
        return cast(T, pickle.loads(self._data))


def preencode_field[T](value: T) -> T:
    """Return `value` as msgpack, which is usable only as a field of a response.

    The server then neither unpickles nor encodes a worker's large result.
    """
    return cast(T, Raw(msgpack.encode(value)))


def serialize_value(value: object) -> Payload:
    payload = Payload([], [])
    pickler = pickle.Pickler(
        SimpleNamespace(write=payload.pieces.append),
        pickle.HIGHEST_PROTOCOL,
        buffer_callback=lambda buffer: payload.buffers.append(cast(bytes, buffer.raw().obj)),
    )
    pickler.dispatch_table = {Table: _reduce_table}
    pickler.dump(value)
    return payload


def deserialize_value(payload: Payload) -> Any:
    """Return the value in `payload`, sharing any table that this process already references."""
    return pickle.loads(b"".join(payload.pieces), buffers=payload.buffers)


def preencode_table(table: Table) -> Table:
    """Like `preencode_field`, but encodes `table` only once."""
    return cast(Table, Raw(_encode_table(table)[1]))


def _encode_table(table: Table) -> EncodedTable:
    if (encoded_table := _encodings_by_table.get(table)) is None:
        encoding = msgpack.encode(table)
        encoded_table = _encodings_by_table[table] = sha256(encoding).digest(), encoding
    return encoded_table


def _reduce_table(table: Table) -> tuple[Callable[[bytes, bytes], Table], EncodedTable]:
    encoded_table = _encode_table(table)
    _tables_by_digest[encoded_table[0]] = table
    return _restore_table, encoded_table


def _restore_table(digest: bytes, encoding: bytes) -> Table:
    if (table := _tables_by_digest.get(digest)) is None:
        table = _tables_by_digest[digest] = msgpack.decode(encoding, type=Table)
        _encodings_by_table[table] = digest, encoding
    return table
