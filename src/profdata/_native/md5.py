"""LLVM's name hash: the first eight bytes of the MD5 (RFC 1321), read little-endian.

`hashlib` costs more per call than a name costs to hash, and needs the GIL.
"""

import cython
from cython.cimports.libc.math import fabs, sin
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._native.buffer import store
from cython.cimports.profdata._native.checks import Bytes, u8, u32, u64
from cython.cimports.profdata._native.cursor import load_u32
from cython.cimports.profdata._native.md5 import LANES, BlockBytes, Blocks, PerLane, States, Words32
from cython.cimports.profdata._native.wide import vector_bytes

FIRST_STATE = cython.declare(u32[4], [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476])
VECTOR_BYTES = cython.declare(cython.int, vector_bytes())
SINES = cython.declare(u32[64])
for _step in range(64):
    SINES[_step] = cython.cast(u32, fabs(sin(_step + 1)) * 4294967296.0)
# What follows a name, and from the second byte on, what fills a block that has none of the name.
PADDING = cython.declare(u8[65])
PADDING[0] = 0x80


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def stir(
    state: Words32,
    block: Words32,
    lanes: cython.int,
    step: cython.int,
    turn: cython.int,
    shift: u32,
) -> cython.void:
    """One step in every lane, in a loop that compilers turn into vector code.

    A lane's words are `LANES` apart in the state, and `lanes` in the block. `turn` says which word
    of the state the step changes.
    """
    a: Words32 = state + (-turn & 3) * LANES
    b: Words32 = state + (1 - turn & 3) * LANES
    c: Words32 = state + (2 - turn & 3) * LANES
    d: Words32 = state + (3 - turn & 3) * LANES
    lane: cython.int
    for lane in range(lanes):
        total: u32 = a[lane] + SINES[step]
        if step < 16:
            total += block[step * lanes + lane]
            total += d[lane] ^ b[lane] & (c[lane] ^ d[lane])
        elif step < 32:
            total += block[(5 * step + 1 & 15) * lanes + lane] + (c[lane] & ~d[lane])
            total += b[lane] & d[lane]
        elif step < 48:
            total += block[(3 * step + 5 & 15) * lanes + lane]
            total += c[lane] ^ d[lane] ^ b[lane]
        else:
            total += block[(7 * step & 15) * lanes + lane]
            total += c[lane] ^ (b[lane] | ~d[lane])
        a[lane] = b[lane] + (total << shift | total >> 32 - shift)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def digest_blocks(states: Words32, blocks: Words32, lanes: cython.int) -> cython.void:
    state = cython.declare(States)
    memcpy(state, states, cython.sizeof(state))
    i: cython.int
    for i in range(0, 16, 4):
        stir(state, blocks, lanes, i, 0, 7)
        stir(state, blocks, lanes, i + 1, 1, 12)
        stir(state, blocks, lanes, i + 2, 2, 17)
        stir(state, blocks, lanes, i + 3, 3, 22)
    for i in range(16, 32, 4):
        stir(state, blocks, lanes, i, 0, 5)
        stir(state, blocks, lanes, i + 1, 1, 9)
        stir(state, blocks, lanes, i + 2, 2, 14)
        stir(state, blocks, lanes, i + 3, 3, 20)
    for i in range(32, 48, 4):
        stir(state, blocks, lanes, i, 0, 4)
        stir(state, blocks, lanes, i + 1, 1, 11)
        stir(state, blocks, lanes, i + 2, 2, 16)
        stir(state, blocks, lanes, i + 3, 3, 23)
    for i in range(48, 64, 4):
        stir(state, blocks, lanes, i, 0, 6)
        stir(state, blocks, lanes, i + 1, 1, 10)
        stir(state, blocks, lanes, i + 2, 2, 15)
        stir(state, blocks, lanes, i + 3, 3, 21)
    lane: cython.int
    for i in range(4):
        for lane in range(lanes):
            states[i * LANES + lane] += state[i * LANES + lane]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def interleave(source: Words32, target: Words32) -> cython.void:
    index: cython.int
    for index in range(8 * LANES):
        target[2 * index] = source[index]
        target[2 * index + 1] = source[8 * LANES + index]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def to_words(blocks: Bytes, words: Words32, count: cython.int) -> cython.void:
    index: cython.int
    for index in range(count):
        words[index] = load_u32(blocks + 4 * index, False)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def digest_all(states: Words32, blocks: Bytes) -> cython.void:
    """The blocks lie one after another. Four interleavings put their words side by side."""
    one = cython.declare(Blocks)
    other = cython.declare(Blocks)
    to_words(blocks, other, 16 * LANES)
    interleave(other, one)
    interleave(one, other)
    interleave(other, one)
    interleave(one, other)
    digest_blocks(states, other, LANES)


def digest_32(states: Words32, blocks: Bytes) -> cython.void:
    """The same in AVX2, by the declaration in wide.pxd. Only for a processor that has that."""
    digest_all(states, blocks)


def digest_64(states: Words32, blocks: Bytes) -> cython.void:
    """The same in AVX-512."""
    digest_all(states, blocks)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def begin(state: Words32) -> cython.void:
    word: u64
    for word in range(4):
        state[word * LANES] = FIRST_STATE[word]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def load_block(
    block: cython.pointer[u8], name: Bytes, length: u64, start: u64, readable: u64
) -> cython.bint:
    """Fill a block with the padded name from `start` on. Return whether that is its last block.

    Names end unpredictably, so this copies whole blocks in place of branching. It may therefore
    read any of the `readable` bytes at `name`, and overwrite the 64 bytes after the block.
    """
    is_past: cython.bint = start > length
    first: u64 = min(start, length)
    taken: u64 = min(length - first, 64)
    if first + 64 <= readable:
        memcpy(block, name + first, 64)
    else:
        memcpy(block, name + first, taken)
    memcpy(block + taken, cython.address(PADDING[is_past]), 64)
    is_last: cython.bint = start + 56 > length
    store(block + 64 - 8 * is_last, 8 * length, 8)
    return is_last


def hash_name(name: Bytes, length: u64) -> u64:
    """The hash of one name."""
    state = cython.declare(States)
    block = cython.declare(u8[128])
    words = cython.declare(u32[16])
    begin(state)
    start: u64 = 0
    is_last: cython.bint = False
    while not is_last:
        is_last = load_block(block, name, length, start, length)
        to_words(block, words, 16)
        digest_blocks(state, words, 1)
        start += 64
    return cython.cast(u64, state[LANES]) << 32 | state[0]


def hash_names(
    text: Bytes,
    size: u64,
    starts: cython.pointer[cython.const[u64]],
    lengths: cython.pointer[cython.const[u64]],
    hashes: cython.pointer[u64],
    count: u64,
) -> cython.void:
    """Hash several names in a text of `size` bytes. A lane that finishes a name takes the next."""
    state = cython.declare(States)
    blocks = cython.declare(BlockBytes)
    names = cython.declare(PerLane)
    progress = cython.declare(PerLane)
    finishing = cython.declare(PerLane)
    memset(blocks, 0, cython.sizeof(blocks))
    lane: u64
    index: u64
    for lane in range(LANES):
        begin(cython.address(state[lane]))
        names[lane] = lane
        progress[lane] = 0
    following: u64 = LANES
    while following < count + LANES:
        finished: u64 = 0
        for lane in range(LANES):
            name: u64 = names[lane]
            if name < count:
                at: u64 = starts[name]
                finishing[finished] = lane
                finished += load_block(
                    blocks + 64 * lane, text + at, lengths[name], progress[lane], size - at
                )
                progress[lane] += 64
        if VECTOR_BYTES == 64:
            digest_64(state, blocks)
        elif VECTOR_BYTES == 32:
            digest_32(state, blocks)
        else:
            digest_all(state, blocks)
        for index in range(finished):
            lane = finishing[index]
            hashes[names[lane]] = cython.cast(u64, state[LANES + lane]) << 32 | state[lane]
            begin(cython.address(state[lane]))
            names[lane] = following
            progress[lane] = 0
            following += 1


def name_hash(name: bytes) -> int:
    """The hash by which LLVM's profiles refer to a name: `MD5Hash` in LLVM's MD5.h."""
    return int(hash_name(name, len(name)))
