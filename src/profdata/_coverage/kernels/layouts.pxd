cimport cython

from profdata._coverage.kernels.functions cimport Functions
from profdata._coverage.kernels.segments cimport Sweep
from profdata._native.checks cimport u64
from profdata._native.column cimport Column


@cython.final
cdef class Layers:
    cdef bint only_run
    cdef readonly Sweep total
    cdef Sweep part
    cdef Sweep scratch
    # How many sweeps are in `total`.
    cdef u64 added
    # Of the build being added: its functions in the file, where they start, and the layer of each.
    cdef Column members
    cdef Column starts
    cdef Column layers

    cdef int add_build(self, Functions functions, u64 file) except -1 nogil
    cdef u64 assign_layers(self, Functions functions) except 0 nogil
    cdef bint any_ran(self, Functions functions, u64 first, u64 stop) except -1 nogil
    cdef u64 end_of_function(self, u64 first) noexcept nogil
    cdef u64 number_layouts(self, Functions functions, u64 first, u64 stop) except 0 nogil
    cdef int sweep_layer(self, Functions functions, u64 file, u64 layer, Sweep sweep) except -1 nogil
