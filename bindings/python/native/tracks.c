/* Asks _tracks.py where a zone goes, unless the answer is plain.
 *
 * Nothing tells when a task is suspended. So a thread is in a task's fiber only while that cannot
 * happen: for one call of Lapse, or of a decorated function that is no coroutine. */
#include "native.h"

static _Thread_local lapse_id current_fiber;
static _Thread_local bool thread_is_named;

/* Null for None, and after any failure. Its calls are no part of the program's profile. */
static PyObject *ask(const char *function) {
    static PyObject *tracks;
    PyThreadState *thread = PyThreadState_Get();
    PyThreadState_EnterTracing(thread);
    if (!tracks)
        tracks = PyImport_ImportModule("lapse._tracks");
    PyObject *answer = tracks ? PyObject_CallMethod(tracks, function, NULL) : NULL;
    PyThreadState_LeaveTracing(thread);
    /* That one is the user's, and must not get lost here. */
    if (!answer && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        PyErr_SetInterrupt();
    PyErr_Clear();
    if (answer == Py_None)
        Py_CLEAR(answer);
    return answer;
}

static track ask_for_track(const char *function) {
    track found = {ask(function), 0};
    PyObject *fiber = found.owner ? PyObject_GetAttrString(found.owner, "fiber") : NULL;
    found.fiber = fiber ? (lapse_id)PyLong_AsUnsignedLong(fiber) : 0;
    Py_XDECREF(fiber);
    PyErr_Clear();
    return found;
}

void name_thread_once(void) {
    if (thread_is_named)
        return;
    thread_is_named = true;
    PyObject *name = ask("name_of_thread"), *encoded = name ? encode(name) : NULL;
    if (encoded)
        lapse_thread_name(PyBytes_AS_STRING(encoded));
    Py_XDECREF(name);
    Py_XDECREF(encoded);
    PyErr_Clear();
}

/* A task always runs in a context, and most other code in none. */
track track_of_running_task(void) {
    name_thread_once();
    if (PyThreadState_Get()->context && lapse_is_recording() &&
        PyDict_GetItemString(PyImport_GetModuleDict(), "asyncio"))
        return ask_for_track("of_running_task");
    return (track){0};
}

track track_of_generator(void) {
    return ask_for_track("of_generator");
}

#define STAYED UINT32_MAX

lapse_id enter_fiber(lapse_id fiber) {
    if (!fiber)
        return STAYED;
    const lapse_id outer = current_fiber;
    lapse_fiber_enter(current_fiber = fiber);
    return outer;
}

void leave_fiber(lapse_id outer) {
    if (outer == STAYED)
        return;
    if ((current_fiber = outer))
        lapse_fiber_enter(outer);
    else
        lapse_fiber_leave();
}
