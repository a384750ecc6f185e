"""The sizes at which the code takes another path for the sake of speed or memory.

No result depends on them. Code reads them as `thresholds.NAME` when it runs, so that the tests can
set them all to zero and reach, with small files, the paths that large inputs take. Limits past
which an input is refused do not belong here.
"""

SMALL_FILE_BYTES = 64 << 10
"""Smaller files are mostly Python's work, so threads would only compete for the GIL."""

FILES_READ_TOGETHER = 256
"""If there are more small files, a free thread reads this many at a time ahead of their turn."""

RUNS_ON_ONE_THREAD = 8
"""Up to this many consecutive files of one size go to one thread, which then decodes only one."""

READ_AT_ONCE_BYTES = 16 << 20
"""A larger file may be an archive that does not fit in memory, so its start is looked at first."""

MAPPED_FILE_BYTES = 2 << 20
"""From this size on, mapping a file repays the look at its start."""

NAMES_SORTED_ON_TWO_THREADS = 10_000
"""From this many names on, each of two threads sorts a part of them."""

NAMES_HASHED_ON_A_SECOND_THREAD = 5_000
"""From this many names on, a free thread verifies an indexed file's hashes while it is read."""

RECORDS_IN_A_PIECE = 4_000
"""Text about instrumentation records is made in pieces of this many, or about 1 MB."""

RECORDS_WRITTEN_ON_TWO_THREADS = 5_000
"""From this many functions on, a second thread computes the summary and writes some records."""

INDEXED_PIECE_BYTES = 512 << 10
"""The records of an indexed file are encoded and written in pieces of this size."""

SAMPLE_NAMES_WRITTEN_ON_TWO_THREADS = 5_000
"""From this many names on, a second thread computes the summary of a sample profile."""

HELD_SAMPLE_BYTES = 256 << 20
"""All threads together may hold this much of their sample inputs, to add many in one pass."""

SAMPLE_BYTES_ADDED_ON_THREADS = 4 << 20
"""From this size of the inputs on, all threads share the last pass."""

SAMPLE_ROWS_IN_A_BLOCK = 8192
"""Each of those threads then takes this many rows of the result at a time."""

SAMPLE_FUNCTIONS_ENCODED_TOGETHER = 200
"""Each thread of a binary writer takes this many functions at a time."""

HEAP_FAULTED_AHEAD_BYTES = 4 << 20
"""To have less memory made ready does not repay a thread."""

NAME_BATCH_BYTES = 200_000
"""A raw file's names are inflated and hashed in batches of this size, which stay in the cache."""

NAME_BYTES_SPLIT_ON_THREADS = 8 << 20
"""If a raw file has more new names than this, free threads inflate and hash some of the batches."""

CACHED_NAME_BYTES = 64 << 20
"""Past this size, a thread forgets which chunks of names it has already read."""

CACHED_READABLE_NAME_BYTES = 16 << 20
"""How much `coverage` keeps of demangled names, which are often many times as long as symbols."""

CACHED_MODULE_BYTES = 32 << 20
"""How much a thread keeps of the modules in raw files, to recognise their further runs."""

CACHED_MIXED_RECORDS = 250_000
"""The same for executables that mix compilers, in records."""

CACHED_PLACEMENT_ROWS = 250_000
"""For how many records of such modules a sum remembers the rows that they were added to."""

KEPT_OPERAND_SUMS = 16
"""`--normalize` needs every operand's total before it can scale any of them.

It keeps the sums of this many operands in memory until then, and reads the others a second time.
"""

NAMES_DEMANGLED_EARLY = 2000
"""From this many new names on, a free thread demangles while `coverage` decodes a binary."""

SOURCES_READ_EARLY = 32
"""If more sources than this are still unread, a free thread reads them at such a time."""

FUNCTIONS_ASSEMBLED_TOGETHER = 2000
"""A thread of `coverage` takes source files with about this many functions at a time."""

LINES_WRITTEN_TOGETHER = 15_000
"""It writes them as lcov or JSON in pieces of about this many lines of code."""

REGIONS_IN_A_PIECE = 30_000
"""A JSON export writes a file's expansions in pieces of about this many regions, or 1 MB."""

FUNCTIONS_IN_A_PIECE = 500
"""It writes the list of functions in pieces of this many, and a sum of samples adds them so."""
