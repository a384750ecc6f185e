"""One report on a whole project, for `profdata coverage`.

`cov` counts as llvm-cov does. Here a line, branch, region or function counts once, and is covered
if any build or instantiation ran it. Mappings and lcov files both become `ProjectFile` records,
which are united by path, trimmed by markers, and then written in each format.
"""
