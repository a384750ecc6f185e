"""ULEB128 numbers, for the few that Python writes. Kernels use `Buffer.put_uleb`."""


def encode_numbers(*numbers: int) -> bytes:
    """The numbers as ULEB128, one after the other."""
    encoded = bytearray()
    for number in numbers:
        while number >= 0x80:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)
