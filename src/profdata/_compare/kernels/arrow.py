"""Hands columns to other libraries through Arrow's C stream interface.

A consumer may read or release its part on any thread, even after Python has ended. So a stream has
its own copy of everything, from `malloc`, and its callbacks never touch Python.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.pycapsule import PyCapsule_GetPointer, PyCapsule_New
from cython.cimports.libc.errno import ENOMEM
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.libc.string import memcpy, memset, strlen
from cython.cimports.profdata._compare.kernels.arrow import (
    Array,
    Arrays,
    ArrowArray,
    ArrowArrayStream,
    ArrowSchema,
    Buffers,
    Content,
    ContentPointer,
    Schema,
    Schemas,
    Stream,
)
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names

from profdata._base.hints import Sequence

CAPSULE_NAME = cython.declare(cython.p_const_char, b"arrow_array_stream")


def stream_capsule(columns: Sequence[tuple[bytes, bytes, Column, Names | None]]) -> object:
    """A stream of one batch, as `__arrow_c_stream__` returns it.

    Each column is its name, Arrow's letter for a 64-bit integer type, the values, and either None
    or the UTF-8 texts that the values are the numbers of. All have the same length.
    """
    stream: Stream = cython.cast(Stream, checked(calloc(1, cython.sizeof(ArrowArrayStream))))
    # From here on, dropping the capsule frees whatever has been made.
    capsule = PyCapsule_New(stream, CAPSULE_NAME, drop_capsule)
    stream.private_data = checked(calloc(1, cython.sizeof(Content)))
    stream.get_schema = give_schema
    stream.get_next = give_batch
    stream.get_last_error = give_error
    stream.release = release_stream
    content: ContentPointer = cython.cast(ContentPointer, stream.private_data)
    if not start_schema(cython.address(content.schema), b"+s", b"", len(columns), False):
        raise MemoryError
    start_array(cython.address(content.batch), len(columns[0][2]), 1, len(columns))
    index: u64
    for index in range(len(columns)):
        name, letter, values, texts = columns[index]
        if len(values) != content.batch.length:
            raise ValueError("the columns differ in length")
        describe(content.schema.children[index], name, letter, texts is not None)
        fill(content.batch.children[index], values, texts)
    return capsule


@cython.cfunc
def describe(schema: Schema, name: bytes, letter: bytes, has_texts: cython.bint) -> cython.int:
    if not start_schema(schema, letter, name, 0, has_texts):
        raise MemoryError
    if has_texts and not start_schema(schema.dictionary, b"U", b"", 0, False):
        raise MemoryError
    return 0


@cython.cfunc
def fill(array: Array, values: Column, texts: Names | None) -> cython.int:
    """The first buffer of an array marks its nulls, and ours have none."""
    start_array(array, values.size, 2, 0)
    array.buffers[1] = checked(copied(values.items, 8 * values.size))
    if texts is not None:
        array.dictionary = cython.cast(Array, checked(calloc(1, cython.sizeof(ArrowArray))))
        start_array(array.dictionary, texts.index.size, 3, 0)
        array.dictionary.buffers[1] = checked(copied(texts.starts.items, 8 * texts.starts.size))
        array.dictionary.buffers[2] = checked(copied(texts.text.data, texts.text.size))
    return 0


@cython.cfunc
def checked(memory: cython.p_void) -> cython.p_void:
    if not memory:
        raise MemoryError
    return memory


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def copied(source: cython.p_const_void, size: u64) -> cython.p_void:
    """NULL only if there is no memory."""
    copy: cython.p_void = malloc(size + 1)
    if copy:
        memcpy(copy, source, size)
    return copy


@cython.cfunc
def start_array(array: Array, length: u64, buffers: u64, children: u64) -> cython.int:
    """`array` is all zeros, and so are the children that it gets."""
    array.release = release_array
    array.length = length
    array.buffers = cython.cast(Buffers, checked(calloc(buffers, cython.sizeof(Array))))
    array.n_buffers = buffers
    array.children = cython.cast(Arrays, checked(calloc(children + 1, cython.sizeof(Array))))
    array.n_children = children
    index: u64
    for index in range(children):
        array.children[index] = cython.cast(Array, checked(calloc(1, cython.sizeof(ArrowArray))))
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def release_array(array: Array) -> cython.void:
    index: cython.longlong
    for index in range(array.n_buffers):
        free(array.buffers[index])
    for index in range(array.n_children):
        drop_array(array.children[index])
    drop_array(array.dictionary)
    free(array.buffers)
    free(array.children)
    array.release = cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def drop_array(array: Array) -> cython.void:
    """A consumer may have moved a child away, which leaves it without `release`."""
    if array and array.release:
        array.release(array)
    free(array)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def start_schema(
    schema: Schema,
    letters: cython.p_const_char,
    name: cython.p_const_char,
    children: u64,
    has_dictionary: cython.bint,
) -> cython.bint:
    """Its children and its dictionary are all zeros. False if there is no memory."""
    memset(schema, 0, cython.sizeof(ArrowSchema))
    schema.release = release_schema
    schema.format = cython.cast(cython.p_char, copied(letters, strlen(letters) + 1))
    schema.name = cython.cast(cython.p_char, copied(name, strlen(name) + 1))
    schema.children = cython.cast(Schemas, calloc(children + 1, cython.sizeof(Schema)))
    if not (schema.format and schema.name and schema.children):
        return False
    schema.n_children = children
    index: u64
    for index in range(children):
        schema.children[index] = cython.cast(Schema, calloc(1, cython.sizeof(ArrowSchema)))
        if not schema.children[index]:
            return False
    if has_dictionary:
        schema.dictionary = cython.cast(Schema, calloc(1, cython.sizeof(ArrowSchema)))
    return not has_dictionary or schema.dictionary != cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def copy_schema(source: Schema, copy: Schema) -> cython.bint:
    has_dictionary: cython.bint = source.dictionary != cython.NULL
    if not start_schema(copy, source.format, source.name, source.n_children, has_dictionary):
        return False
    index: cython.longlong
    for index in range(source.n_children):
        if not copy_schema(source.children[index], copy.children[index]):
            return False
    return not has_dictionary or copy_schema(source.dictionary, copy.dictionary)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def release_schema(schema: Schema) -> cython.void:
    index: cython.longlong
    for index in range(schema.n_children):
        drop_schema(schema.children[index])
    drop_schema(schema.dictionary)
    free(cython.cast(cython.p_void, schema.format))
    free(cython.cast(cython.p_void, schema.name))
    free(schema.children)
    schema.release = cython.NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def drop_schema(schema: Schema) -> cython.void:
    if schema and schema.release:
        schema.release(schema)
    free(schema)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def give_schema(stream: Stream, out: Schema) -> cython.int:
    content: ContentPointer = cython.cast(ContentPointer, stream.private_data)
    if copy_schema(cython.address(content.schema), out):
        return 0
    release_schema(out)
    return ENOMEM


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def give_batch(stream: Stream, out: Array) -> cython.int:
    """A batch without `release`, as the second is, marks the end."""
    content: ContentPointer = cython.cast(ContentPointer, stream.private_data)
    out[0] = content.batch
    content.batch.release = cython.NULL
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def give_error(stream: Stream) -> cython.p_const_char:
    return b"out of memory"


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def release_stream(stream: Stream) -> cython.void:
    content: ContentPointer = cython.cast(ContentPointer, stream.private_data)
    if content.schema.release:
        release_schema(cython.address(content.schema))
    if content.batch.release:
        release_array(cython.address(content.batch))
    free(content)
    stream.release = cython.NULL


@cython.cfunc
@cython.exceptval(check=False)
def drop_capsule(capsule: object) -> cython.void:
    stream: Stream = cython.cast(Stream, PyCapsule_GetPointer(capsule, CAPSULE_NAME))
    if stream.release:
        stream.release(stream)
    free(stream)
