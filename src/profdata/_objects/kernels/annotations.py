"""Skims a unit for annotated variables. A large program has millions of other entries."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._objects.kernels.entries import (
    BLOCK_SIZE,
    NUMBER,
    Entries,
    is_discarded,
    read_uint,
    seek,
)

TAG_VARIABLE = cython.declare(u64, 0x34)
TAG_LLVM_ANNOTATION = cython.declare(u64, 0x6000)
AT_LOCATION = cython.declare(u64, 0x02)
AT_NAME = cython.declare(u64, 0x03)
AT_CONST_VALUE = cython.declare(u64, 0x1C)
OP_ADDR = cython.declare(u64, 0x03)
OP_ADDRX = cython.declare(u64, 0xA1)
OP_GNU_ADDR_INDEX = cython.declare(u64, 0xFB)


def find_annotations(entries: Entries) -> Column:
    """Seven numbers for each annotation of a variable that has a fixed address.

    They are the offsets of the variable and of its parent, its address, and then the meaning and
    the number of the annotation's name and of its value.
    """
    found: Column = Column()
    parents: Column = Column()
    variable: u64 = ABSENT
    address: u64 = 0
    start: u64
    with cython.nogil:
        seek(entries.info, entries.first)
        while entries.info.offset < entries.info.end:
            start = entries.info.offset
            if not entries.begin():
                parents.size -= parents.size > 0
                continue
            if entries.tag == TAG_VARIABLE and entries.has_children and parents.size:
                address = read_variable(entries)
                variable = ABSENT if is_discarded(address, entries.forms.address_size) else start
            elif entries.tag == TAG_LLVM_ANNOTATION and is_child_of(variable, parents):
                found.push(variable)
                found.push(parents.at(parents.size - 2))
                found.push(address)
                read_annotation(entries, found)
            else:
                entries.skip()
            if entries.has_children:
                parents.push(start)
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def is_child_of(entry: u64, parents: Column) -> cython.bint:
    return parents.size > 1 and parents.at(parents.size - 1) == entry


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=True)
def read_variable(entries: Entries) -> u64:
    """Its address, or 0 unless its location is one fixed address."""
    address: u64 = 0
    while entries.next_attribute():
        if entries.attribute == AT_LOCATION and entries.meaning == BLOCK_SIZE and entries.value:
            end: u64 = entries.info.offset
            seek(entries.info, end - entries.value)
            operation: u64 = read_uint(entries.info, 1)
            if operation == OP_ADDR:
                address = read_uint(entries.info, entries.forms.address_size)
            elif operation in (OP_ADDRX, OP_GNU_ADDR_INDEX):
                address = entries.address_at(entries.info.read_uleb())
            if entries.info.offset != end:
                address = 0
            seek(entries.info, end)
    return address


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def read_annotation(entries: Entries, found: Column) -> cython.int:
    start: u64 = found.size
    found.grow_to(start + 4, NUMBER)
    while entries.next_attribute():
        if entries.attribute in (AT_NAME, AT_CONST_VALUE):
            at: u64 = start if entries.attribute == AT_NAME else start + 2
            found.put(at, entries.meaning)
            found.put(at + 1, entries.value)
    return 0
