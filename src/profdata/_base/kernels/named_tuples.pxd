cdef extern from *:
    """
    /* A `class` statement would look each of Python's 80 special methods up in every base. */
    static PyObject *profdata_subclass(const char *name, PyObject *base) {
        PyType_Slot no_slots[] = {{0, NULL}};
        PyType_Spec spec = {name, 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, no_slots};
        return PyType_FromSpecWithBases(&spec, base);
    }

    static PyObject *profdata_new_tuple(PyObject *kind, PyObject *arguments) {
        newfunc make = (newfunc)PyType_GetSlot(&PyTuple_Type, Py_tp_new);
        return make((PyTypeObject *)kind, arguments, NULL);
    }
    """
    object profdata_subclass(const char* name, object base)
    object profdata_new_tuple(object kind, tuple arguments)
