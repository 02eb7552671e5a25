/* A zone for every call of a Python function, by the interpreter's profile hook.
 *
 * A generator or a coroutine is called anew each time that it is resumed, so these zones always
 * nest. Each thread's hook has the tokens of its open calls. */
#include "native.h"

typedef struct open_calls {
    size_t depth;
    lapse_token tokens[LAPSE_MAX_DEPTH];
    size_t too_deep; /* calls beyond those, which the recording would only count as lost */
} open_calls;

bool records_calls;

static int on_event(PyObject *capsule, PyFrameObject *frame, int event, PyObject *argument) {
    (void)argument;
    if (event != PyTrace_CALL && event != PyTrace_RETURN)
        return 0;
    open_calls *calls = PyCapsule_GetPointer(capsule, NULL);
    if (event == PyTrace_RETURN) {
        if (calls->too_deep)
            calls->too_deep--;
        else if (calls->depth) /* else it was called before the hook was set */
            lapse_end(calls->tokens[--calls->depth]);
    } else if (calls->depth == LAPSE_MAX_DEPTH) {
        if (!calls->too_deep++)
            lapse_warn("too_deep", "Python's calls more than 1,024 deep have no zones.");
    } else {
        PyCodeObject *code = PyFrame_GetCode(frame);
        lapse_site *site = site_at(code, WHOLE_FUNCTION, NULL, 0);
        Py_DECREF(code);
        calls->tokens[calls->depth++] = site ? lapse_begin(site) : 0;
    }
    return 0;
}

static void free_calls(PyObject *capsule) {
    PyMem_Free(PyCapsule_GetPointer(capsule, NULL));
}

/* `frame` is that of a call which has just begun, or null. */
static PyObject *set_hook(PyFrameObject *frame) {
    open_calls *calls = PyMem_Calloc(1, sizeof *calls);
    PyObject *capsule = calls ? PyCapsule_New(calls, NULL, free_calls) : PyErr_NoMemory();
    if (!capsule) {
        PyMem_Free(calls);
        return NULL;
    }
    name_thread_once();
    PyEval_SetProfile(on_event, capsule);
    if (frame)
        on_event(capsule, frame, PyTrace_CALL, NULL);
    Py_DECREF(capsule);
    Py_RETURN_NONE;
}

PyObject *record_calls(PyObject *module, PyObject *hidden) {
    (void)module;
    if (!PyTuple_Check(hidden))
        return PyErr_Format(PyExc_TypeError, "expected a tuple");
    hide_files(hidden);
    records_calls = true;
    return set_hook(NULL);
}

PyObject *record_calls_of_new_thread(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *frame, *argument;
    const char *event;
    if (!PyArg_ParseTuple(arguments, "O!sO", &PyFrame_Type, &frame, &event, &argument))
        return NULL;
    return set_hook(strcmp(event, "call") == 0 ? (PyFrameObject *)frame : NULL);
}
