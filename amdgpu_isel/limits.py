"""The largest inputs that are accepted. Each is far above what real programs need."""

FILE_BYTES = 256 << 20
LINE_LENGTH = 1 << 20
TYPE_BITS = 1 << 16
VECTOR_LANES = 1 << 12
REGISTER_NUMBER = (1 << 31) - 1
HEADER_NESTING = 16
