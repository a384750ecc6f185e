"""The ID that LLVM gives a frame from release 20 on: 8 bytes of the BLAKE3 hash of its 17.

Readers accept any ID. But IDs break ties in the order of the frame array, so these are needed to
write the very bytes that LLVM does. So short a message takes one round of BLAKE3's compression.
"""

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._native.checks import u8, u32, u64

FIRST_STATE = cython.declare(u32[8])
FIRST_STATE[:] = [
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19
]  # fmt: skip
NEXT_ORDER = cython.declare(u8[16])
NEXT_ORDER[:] = [2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8]
FRAME_BYTES = cython.declare(u32, 17)
# The block is the first and the last of its chunk, and the root of the tree.
ONLY_BLOCK = cython.declare(u32, 0b1011)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def turned(word: u32, bits: u32) -> u32:
    return word >> bits | word << 32 - bits


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def stir(state: cython.pointer[u32], step: u32, words: cython.pointer[u32]) -> cython.void:
    """Steps 0 to 3 mix the columns of the 4 by 4 state, and steps 4 to 7 its diagonals."""
    slant: u32 = step // 4
    a: u32 = step % 4
    b: u32 = 4 + (step + slant) % 4
    c: u32 = 8 + (step + 2 * slant) % 4
    d: u32 = 12 + (step + 3 * slant) % 4
    half: u32
    for half in range(2):
        state[a] += state[b] + words[2 * step + half]
        state[d] = turned(state[d] ^ state[a], 8 if half else 16)
        state[c] += state[d]
        state[b] = turned(state[b] ^ state[c], 7 if half else 12)


def frame_id(guid: u64, line: u64, column: u64, is_inline: cython.bint) -> u64:
    """The ID of the frame with these fields."""
    words = cython.declare(u32[16])
    memset(words, 0, cython.sizeof(words))
    words[0], words[1], words[2], words[3], words[4] = guid, guid >> 32, line, column, is_inline
    state = cython.declare(u32[16])
    memcpy(state, FIRST_STATE, 32)
    memcpy(state + 8, FIRST_STATE, 16)
    state[12], state[13], state[14], state[15] = 0, 0, FRAME_BYTES, ONLY_BLOCK
    before = cython.declare(u32[16])
    index: u32
    for _ in range(7):
        for index in range(8):
            stir(state, index, words)
        memcpy(before, words, cython.sizeof(words))
        for index in range(16):
            words[index] = before[NEXT_ORDER[index]]
    return cython.cast(u64, state[1] ^ state[9]) << 32 | state[0] ^ state[8]
