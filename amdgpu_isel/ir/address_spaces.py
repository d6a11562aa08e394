"""AMDGPU's address spaces, and the sizes of pointers into them."""

FLAT = 0
GLOBAL = 1
REGION = 2
LOCAL = 3
CONSTANT = 4
PRIVATE = 5
CONSTANT_32BIT = 6
BUFFER_FAT_POINTER = 7
BUFFER_RESOURCE = 8
BUFFER_STRIDED_POINTER = 9

_POINTER_BITS = {
    REGION: 32,
    LOCAL: 32,
    PRIVATE: 32,
    CONSTANT_32BIT: 32,
    BUFFER_FAT_POINTER: 160,
    BUFFER_RESOURCE: 128,
    BUFFER_STRIDED_POINTER: 192,
}
_INDEX_BITS = {BUFFER_FAT_POINTER: 32, BUFFER_RESOURCE: 48, BUFFER_STRIDED_POINTER: 32}


def pointer_bits(space: int) -> int:
    return _POINTER_BITS.get(space, 64)


def index_bits(space: int) -> int:
    """The width of the offsets that are added to such a pointer."""
    return _INDEX_BITS.get(space) or pointer_bits(space)
