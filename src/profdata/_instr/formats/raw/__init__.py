"""Reads raw profiles, which instrumented programs write as they exit.

A raw file holds one profile for each module (the executable, and each shared library) of one run.
Most of a profile is the same in every run of its module, so reading has two halves. Each file
below imports only those above it:

- `header`: the version, and where the sections lie. `origin` tells the release from it.
- `names`, `values`: the names section, and the value data at the end of a profile.
- `plan`: checks the records and works out where their counters lie. Done once for a module.
- `run`: gathers one run's counters, bitmaps and values by that plan. Done for every profile.
- `cache`: recognises a further run of a module, so that its plan is used again.
- `recovery`: plans the modules in which some counters belong to no record, or to several.
- `decoder`: takes a file through these steps, and joins its modules into one model.
"""
