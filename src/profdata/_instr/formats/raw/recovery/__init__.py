"""Plans the modules whose records, read as the header says, do not match their counters one to one.

That happens when objects of several compilers share an executable, when records are kept in the
binary (correlation), and when the linker drops records or overrides a weak function. Each file
below imports only those above it:

- `gaps`: which counters and bitmaps belong to no record.
- `pointers`, `mixed`: read the records of several compilers.
- `checks`: what each run of such a module is checked for, and what the user is told.
- `planner`: tries the explanations in turn.
"""
