from profdata._native.checks cimport Bytes, u64

# What follows a function's hash in an indexed file. Python gives it as a dict.
cdef struct ItemFormat:
    bint counter_count
    u64 bitmap_width  # of one stored byte, or 0
    bint uniformity
    u64 value_kinds

cdef enum:
    # A name's hash, its length, and the length of its records.
    ITEM_HEAD = 24
    BATCH = 128
    FEW = 8

# A name and its records, in a file that is being read.
cdef struct Item:
    u64 hash
    u64 start
    u64 length
    u64 data_length
    u64 name

# A name and its records, in a file that is to be written. The records end where the next begin.
cdef struct PlannedItem:
    u64 name_start
    u64 name_length
    u64 data_length
    u64 first_row

ctypedef PlannedItem* PlannedItems
ctypedef Item* ItemRow
ctypedef Item[BATCH] Batch
ctypedef u64[BATCH] PerItem
ctypedef Bytes[BATCH] Texts
