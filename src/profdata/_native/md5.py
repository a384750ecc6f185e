"""LLVM's name hash: the first eight bytes of the MD5 (RFC 1321), read little-endian.

`hashlib` costs more per call than a name costs to hash, and needs the GIL.
"""

import cython
from cython.cimports.libc.math import fabs, sin
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._native.buffer import store
from cython.cimports.profdata._native.checks import Bytes, u8, u32, u64
from cython.cimports.profdata._native.cursor import load_u32
from cython.cimports.profdata._native.md5 import LANES, Blocks, PerLane, States, Words32
from cython.cimports.profdata._native.wide import has_wide_vectors

FIRST_STATE = cython.declare(u32[4], [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476])
HAS_WIDE_VECTORS = cython.declare(cython.bint, has_wide_vectors())
SINES = cython.declare(u32[64])
for _step in range(64):
    SINES[_step] = cython.cast(u32, fabs(sin(_step + 1)) * 4294967296.0)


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

    A lane's words are `LANES` apart. `turn` says which word of the state the step changes.
    """
    a: Words32 = state + (-turn & 3) * LANES
    b: Words32 = state + (1 - turn & 3) * LANES
    c: Words32 = state + (2 - turn & 3) * LANES
    d: Words32 = state + (3 - turn & 3) * LANES
    lane: cython.int
    for lane in range(lanes):
        total: u32 = a[lane] + SINES[step]
        if step < 16:
            total += block[step * LANES + lane]
            total += d[lane] ^ b[lane] & (c[lane] ^ d[lane])
        elif step < 32:
            total += block[(5 * step + 1 & 15) * LANES + lane] + (c[lane] & ~d[lane])
            total += b[lane] & d[lane]
        elif step < 48:
            total += block[(3 * step + 5 & 15) * LANES + lane]
            total += c[lane] ^ d[lane] ^ b[lane]
        else:
            total += block[(7 * step & 15) * LANES + lane]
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


def digest_wide(states: Words32, blocks: Words32) -> cython.void:
    """The same in AVX2, by the declaration in wide.pxd. Only for a processor that has that."""
    digest_blocks(states, blocks, LANES)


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
def load_block(block: Words32, name: Bytes, length: u64, start: u64) -> cython.bint:
    """Fill a lane with the padded name from `start` on. Return whether that is its last block."""
    padded = cython.declare(u8[64])
    source: Bytes = padded
    is_last: cython.bint = start + 56 > length
    if start + 64 <= length:
        source = name + start
    else:
        memset(padded, 0, 64)
        if start <= length:
            memcpy(padded, name + start, length - start)
            padded[length - start] = 0x80
        if is_last:
            store(cython.address(padded[56]), 8 * length, 8)
    word: u64
    for word in range(16):
        block[word * LANES] = load_u32(source + 4 * word, False)
    return is_last


def hash_name(name: Bytes, length: u64) -> u64:
    """The hash of one name."""
    state = cython.declare(States)
    block = cython.declare(Blocks)
    begin(state)
    start: u64 = 0
    is_last: cython.bint = False
    while not is_last:
        is_last = load_block(block, name, length, start)
        digest_blocks(state, block, 1)
        start += 64
    return cython.cast(u64, state[LANES]) << 32 | state[0]


def hash_names(
    text: Bytes,
    starts: cython.pointer[cython.const[u64]],
    lengths: cython.pointer[cython.const[u64]],
    hashes: cython.pointer[u64],
    count: u64,
) -> cython.void:
    """Hash several names side by side. A lane that finishes a name takes the next."""
    state = cython.declare(States)
    block = cython.declare(Blocks)
    names = cython.declare(PerLane)
    progress = cython.declare(PerLane)
    is_last = cython.declare(PerLane)
    memset(block, 0, cython.sizeof(block))
    lane: cython.int
    for lane in range(LANES):
        begin(cython.address(state[lane]))
        names[lane] = lane
        progress[lane] = 0
    following: u64 = LANES
    while following < count + LANES:
        for lane in range(LANES):
            name: u64 = names[lane]
            is_last[lane] = name < count and load_block(
                cython.address(block[lane]), text + starts[name], lengths[name], progress[lane]
            )
        if HAS_WIDE_VECTORS:
            digest_wide(state, block)
        else:
            digest_blocks(state, block, LANES)
        for lane in range(LANES):
            progress[lane] += 64
            if is_last[lane]:
                hashes[names[lane]] = cython.cast(u64, state[LANES + lane]) << 32 | state[lane]
                begin(cython.address(state[lane]))
                names[lane] = following
                progress[lane] = 0
                following += 1


def name_hash(name: bytes) -> int:
    """The hash by which LLVM's profiles refer to a name: `MD5Hash` in LLVM's MD5.h."""
    return int(hash_name(name, len(name)))
