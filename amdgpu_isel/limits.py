"""The largest inputs that are accepted. Each is far above what real programs need."""

FILE_BYTES = 64 << 20
LINE_LENGTH = 1 << 20
TYPE_BITS = 1 << 16
VECTOR_ELEMENTS = 1 << 12
REGISTER_NUMBER = (1 << 31) - 1
HEADER_NESTING = 16
IR_NESTING = 128
IR_AGGREGATE_LEAVES = 1 << 16
LEGALIZED_SCALAR_BITS = 1 << 13
BULK_MEMORY_BYTES = 1 << 16
