"""LLVM's name hash: the first eight bytes of the MD5 (RFC 1321), read little-endian.

`hashlib` costs more per call than a name costs to hash, and needs the GIL.
"""

import cython
from cython.cimports.libc.math import fabs, sin
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._kernels.buffer import store
from cython.cimports.profdata._kernels.checks import Bytes, u8, u32, u64
from cython.cimports.profdata._kernels.cursor import load_u32

SINES = cython.declare(u32[64])
for _step in range(64):
    SINES[_step] = cython.cast(u32, fabs(sin(_step + 1)) * 4294967296.0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def stir(total: u32, block: Bytes, word: u32, step: u32, shift: u32) -> u32:
    total += load_u32(block + 4 * (word % 16), False) + SINES[step]
    return total << shift | total >> 32 - shift


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def digest_block(state: cython.pointer[u32], block: Bytes) -> cython.void:
    a: u32 = state[0]
    b: u32 = state[1]
    c: u32 = state[2]
    d: u32 = state[3]
    i: u32
    for i in range(0, 16, 4):
        a = b + stir(a + (d ^ b & (c ^ d)), block, i, i, 7)
        d = a + stir(d + (c ^ a & (b ^ c)), block, i + 1, i + 1, 12)
        c = d + stir(c + (b ^ d & (a ^ b)), block, i + 2, i + 2, 17)
        b = c + stir(b + (a ^ c & (d ^ a)), block, i + 3, i + 3, 22)
    for i in range(16, 32, 4):
        a = b + stir(a + (c & ~d) + (b & d), block, 5 * i + 1, i, 5)
        d = a + stir(d + (b & ~c) + (a & c), block, 5 * i + 6, i + 1, 9)
        c = d + stir(c + (a & ~b) + (d & b), block, 5 * i + 11, i + 2, 14)
        b = c + stir(b + (d & ~a) + (c & a), block, 5 * i, i + 3, 20)
    for i in range(32, 48, 4):
        a = b + stir(a + (c ^ d ^ b), block, 3 * i + 5, i, 4)
        d = a + stir(d + (b ^ c ^ a), block, 3 * i + 8, i + 1, 11)
        c = d + stir(c + (a ^ b ^ d), block, 3 * i + 11, i + 2, 16)
        b = c + stir(b + (d ^ a ^ c), block, 3 * i + 14, i + 3, 23)
    for i in range(48, 64, 4):
        a = b + stir(a + (c ^ (b | ~d)), block, 7 * i, i, 6)
        d = a + stir(d + (b ^ (a | ~c)), block, 7 * i + 7, i + 1, 10)
        c = d + stir(c + (a ^ (d | ~b)), block, 7 * i + 14, i + 2, 15)
        b = c + stir(b + (d ^ (c | ~a)), block, 7 * i + 5, i + 3, 21)
    state[0] += a
    state[1] += b
    state[2] += c
    state[3] += d


def hash_name(name: Bytes, length: u64) -> u64:
    state = cython.declare(u32[4], [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476])
    block: u64
    for block in range(length // 64):
        digest_block(state, name + 64 * block)
    rest: u64 = length % 64
    tail = cython.declare(u8[128])
    tail_size: u64 = 64 if rest < 56 else 128
    memset(tail, 0, 128)
    memcpy(tail, name + length - rest, rest)
    tail[rest] = 0x80
    store(cython.address(tail[tail_size - 8]), 8 * length, 8)
    for block in range(tail_size // 64):
        digest_block(state, cython.address(tail[64 * block]))
    return cython.cast(u64, state[1]) << 32 | state[0]


def name_hash(name: bytes) -> int:
    return int(hash_name(name, len(name)))
