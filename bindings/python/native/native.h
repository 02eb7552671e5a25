/* The module lapse._native: what has to be quick, or needs Lapse's C interface. The rest is Python.
 *
 * All of it runs under the interpreter's lock. Only a wrong argument raises: a failure of the
 * profiler's own leaves something unrecorded, and the program goes on. */
#ifndef LAPSE_PYTHON_NATIVE_H
#define LAPSE_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <lapse/lapse.h>
#include <stdbool.h>

#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* sites.c */

#define WHOLE_FUNCTION (-1)

/* A str as UTF-8, with escapes for what is none, in a bytes object. Null with an exception set. */
PyObject *encode(PyObject *text);
/* The site of an instruction. `code` and `name` may be null. Null for a function that is hidden. */
lapse_site *site_at(PyCodeObject *code, int instruction, PyObject *name, uint32_t color);
/* From now on, functions without a name of the user's are hidden if their file starts with one of
 * these. */
void hide_files(PyObject *prefixes);

/* tracks.c */

/* Where a zone goes: a fiber and the object that reserves it, or with zeros, the thread. */
typedef struct track {
    PyObject *owner;
    lapse_id fiber;
} track;

/* Both give a new reference. The first also calls name_thread_once. */
track track_of_running_task(void);
track track_of_generator(void);
void name_thread_once(void);
/* Makes it the current one, unless it is 0. The result is for leave_fiber. */
lapse_id enter_fiber(lapse_id fiber);
void leave_fiber(lapse_id outer);

/* zones.c */

typedef struct open_zone {
    lapse_token token;
    track track;
    const PyThreadState *thread;
} open_zone;

typedef struct zone_object {
    PyObject base;
    vectorcallfunc call;
    lapse_site *site;     /* null if it is not active */
    PyObject *name;       /* as it was given, or null */
    int64_t threshold_ns; /* or -1 */
    /* One that is kept in a variable may be open many times, on any threads and tasks. */
    Py_ssize_t open_count;
    open_zone first, *open;
} zone_object;

extern PyTypeObject zone_type;
int add_zone_type(PyObject *module);
PyObject *make_zone(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                    PyObject *keywords);

static inline lapse_token begin_zone(const zone_object *zone) {
    return !zone->site              ? 0
           : zone->threshold_ns < 0 ? lapse_begin(zone->site)
                                    : lapse_begin_if_slower(zone->site, zone->threshold_ns);
}

/* wrappers.c */

extern PyTypeObject wrapper_type;

/* calls.c */

extern bool records_calls;
PyObject *record_calls(PyObject *module, PyObject *hidden);
PyObject *record_calls_of_new_thread(PyObject *module, PyObject *arguments);

#endif
