/* The module itself, and its functions other than zones. */
#include "native.h"

#include <errno.h>

/* Gives the id that `define` has for a name, or 0 with an exception set. */
static lapse_id id_of(lapse_id (*define)(const char *), PyObject *name) {
    PyObject *encoded = encode(name);
    const lapse_id id = encoded ? define(PyBytes_AS_STRING(encoded)) : 0;
    Py_XDECREF(encoded);
    return id;
}

static PyObject *frame(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *name = Py_None;
    if (!PyArg_ParseTuple(arguments, "|O:frame", &name))
        return NULL;
    const lapse_id set = name == Py_None ? 0 : id_of(lapse_frame_set_define, name);
    if (PyErr_Occurred())
        return NULL;
    lapse_frame(set);
    Py_RETURN_NONE;
}

/* A whole number keeps all of its digits, if they fit in 64 bits. */
static PyObject *plot(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *name, *value;
    if (!PyArg_ParseTuple(arguments, "UO:plot", &name, &value))
        return NULL;
    int overflows = 1;
    const int64_t whole = PyLong_Check(value) ? PyLong_AsLongLongAndOverflow(value, &overflows) : 0;
    const double real = PyFloat_AsDouble(value);
    const lapse_id id = PyErr_Occurred() ? 0 : id_of(lapse_plot_define, name);
    if (PyErr_Occurred())
        return NULL;
    if (overflows)
        lapse_plot(id, real);
    else
        lapse_value(id, LAPSE_INT64, &whole);
    Py_RETURN_NONE;
}

static PyObject *message(PyObject *module, PyObject *arguments, PyObject *keywords) {
    (void)module;
    static const char *const severities[] = {"trace", "debug", "info", "warning", "error", "fatal"};
    PyObject *text;
    const char *name = severities[LAPSE_INFO];
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "U|s:message",
                                     (char *[]){"", "severity", NULL}, &text, &name))
        return NULL;
    unsigned severity = LAPSE_TRACE;
    while (strcmp(name, severities[severity]) != 0)
        if (++severity > LAPSE_FATAL)
            return PyErr_Format(PyExc_ValueError,
                                "severity is trace, debug, info, warning, error or fatal, not '%s'",
                                name);
    PyObject *encoded = encode(text);
    if (!encoded)
        return NULL;
    const track where = track_of_running_task();
    const lapse_id outer = enter_fiber(where.fiber);
    lapse_message((lapse_severity)severity, 0, PyBytes_AS_STRING(encoded),
                  (size_t)PyBytes_GET_SIZE(encoded));
    leave_fiber(outer);
    Py_XDECREF(where.owner);
    Py_DECREF(encoded);
    Py_RETURN_NONE;
}

static PyObject *suspend(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    lapse_suspend();
    Py_RETURN_NONE;
}

static PyObject *resume(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    lapse_resume();
    Py_RETURN_NONE;
}

static PyObject *is_recording(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyBool_FromLong(lapse_is_recording());
}

static PyObject *start(PyObject *module, PyObject *arguments, PyObject *keywords) {
    (void)module;
    PyObject *path;
    int overwrites = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|$p:start",
                                     (char *[]){"", "overwrite", NULL}, PyUnicode_FSConverter,
                                     &path, &overwrites))
        return NULL;
    errno = lapse_start(PyBytes_AS_STRING(path), overwrites ? LAPSE_OVERWRITE : 0);
    PyObject *result = errno
                           ? PyErr_SetFromErrnoWithFilename(PyExc_OSError, PyBytes_AS_STRING(path))
                           : Py_NewRef(Py_None);
    Py_DECREF(path);
    return result;
}

static PyObject *stop(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    errno = lapse_stop();
    if (errno == ENOENT)
        return PyErr_Format(PyExc_RuntimeError, "no recording was started");
    return errno ? PyErr_SetFromErrno(PyExc_OSError) : Py_NewRef(Py_None);
}

static lapse_id define_in_default_group(const char *name) {
    return lapse_fiber_define(name, 0);
}

static PyObject *define_fiber(PyObject *module, PyObject *name) {
    (void)module;
    const lapse_id fiber = id_of(define_in_default_group, name);
    return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLong(fiber);
}

static PyMethodDef functions[] = {
    {"zone", AS_METHOD(make_zone), METH_FASTCALL | METH_KEYWORDS,
     "zone(name=None, /, *, color=0, active=True, if_slower=None)\n--\n\n"
     "A zone, for a with statement or as a decorator. With no name it has its function's.\n\n"
     "color is 0xRRGGBB. With if_slower, in seconds, a quicker zone is dropped with its children."},
    {"frame", frame, METH_VARARGS,
     "frame(name=None, /)\n--\n\nEnds a frame and begins the next, of the main set or a named "
     "one."},
    {"plot", plot, METH_VARARGS, "plot(name, value, /)\n--\n\nAdds a point to a plot."},
    {"message", AS_METHOD(message), METH_VARARGS | METH_KEYWORDS,
     "message(text, /, severity='info')\n--\n\nAdds a line to the log."},
    {"suspend", suspend, METH_NOARGS,
     "suspend()\n--\n\nPauses the recording of the whole process. The calls do not nest."},
    {"resume", resume, METH_NOARGS, "resume()\n--\n\nGoes on recording."},
    {"is_recording", is_recording, METH_NOARGS,
     "is_recording()\n--\n\nWhether there is an output, and nothing is suspended."},
    {"start", AS_METHOD(start), METH_VARARGS | METH_KEYWORDS,
     "start(path, /, *, overwrite=False)\n--\n\nRecords to a file, until stop or the end."},
    {"stop", stop, METH_NOARGS, "stop()\n--\n\nCompletes the file that start began."},
    {"define_fiber", define_fiber, METH_O, NULL},
    {"record_calls", record_calls, METH_O, NULL},
    {"record_calls_of_new_thread", record_calls_of_new_thread, METH_VARARGS, NULL},
    {0}};

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "lapse._native", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && (add_zone_type(module) || PyModule_AddType(module, &wrapper_type)))
        Py_CLEAR(module);
    return module;
}
