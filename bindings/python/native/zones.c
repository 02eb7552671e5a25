/* lapse.zone() and what it gives: a context manager, which is also a decorator. */
#include "native.h"

#include <stddef.h>

static PyObject *call(PyObject *zone, PyObject *const *arguments, size_t count, PyObject *keywords);

static zone_object *new_zone(lapse_site *site, PyObject *name, int64_t threshold_ns) {
    zone_object *zone = PyObject_New(zone_object, &zone_type);
    if (zone) {
        zone->call = call;
        zone->site = site;
        zone->name = Py_XNewRef(name);
        zone->threshold_ns = threshold_ns;
        zone->open_count = 0;
        zone->open = &zone->first;
    }
    return zone;
}

static void free_zone(zone_object *zone) {
    for (Py_ssize_t i = 0; i < zone->open_count; i++)
        Py_XDECREF(zone->open[i].track.owner);
    if (zone->open != &zone->first)
        PyMem_Free(zone->open);
    Py_XDECREF(zone->name);
    PyObject_Free(zone);
}

typedef struct zone_options {
    uint32_t color;
    int is_active;
    int64_t threshold_ns;
} zone_options;

/* False with an exception set. */
static bool read_option(zone_options *options, PyObject *key, PyObject *value) {
    if (PyUnicode_CompareWithASCIIString(key, "color") == 0) {
        options->color = PyLong_AsUnsignedLong(value) & 0xffffff;
    } else if (PyUnicode_CompareWithASCIIString(key, "active") == 0) {
        options->is_active = PyObject_IsTrue(value);
    } else if (PyUnicode_CompareWithASCIIString(key, "if_slower") != 0) {
        PyErr_Format(PyExc_TypeError, "zone() got an unexpected keyword argument %R", key);
    } else if (value != Py_None) {
        const double seconds = PyFloat_AsDouble(value), most_seconds = 1e9;
        if (seconds >= 0)
            options->threshold_ns = (int64_t)(Py_MIN(seconds, most_seconds) * 1e9 + 0.5);
        else if (!PyErr_Occurred())
            PyErr_Format(PyExc_ValueError, "if_slower is a time in seconds, and %R is none", value);
    }
    return !PyErr_Occurred();
}

static lapse_site *site_of_caller(PyObject *name, uint32_t color) {
    PyFrameObject *frame = PyEval_GetFrame();
    PyCodeObject *code = frame ? PyFrame_GetCode(frame) : NULL;
    lapse_site *site = site_at(code, frame ? PyFrame_GetLasti(frame) : WHOLE_FUNCTION, name, color);
    Py_XDECREF(code);
    return site;
}

/* The calls that this makes are not the program's, so no profile hook sees them. */
static PyObject *decorate(PyObject *zone, PyObject *function) {
    PyThreadState_EnterTracing(PyThreadState_Get());
    PyObject *module = PyImport_ImportModule("lapse._decorating");
    PyObject *result =
        module ? PyObject_CallMethod(module, "decorate", "OO", zone, function) : NULL;
    Py_XDECREF(module);
    PyThreadState_LeaveTracing(PyThreadState_Get());
    return result;
}

PyObject *make_zone(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                    PyObject *keywords) {
    (void)module;
    if (count > 1)
        return PyErr_Format(PyExc_TypeError, "zone() takes at most 1 positional argument");
    zone_options options = {.is_active = 1, .threshold_ns = -1};
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++)
        if (!read_option(&options, PyTuple_GET_ITEM(keywords, i), arguments[count + i]))
            return NULL;
    PyObject *first = count && arguments[0] != Py_None ? arguments[0] : NULL;
    PyObject *name = first && PyUnicode_Check(first) ? first : NULL;
    PyObject *zone = (PyObject *)new_zone(
        options.is_active ? site_of_caller(name, options.color) : NULL, name, options.threshold_ns);
    if (zone && first && !name)
        Py_SETREF(zone, decorate(zone, first));
    return zone;
}

/* Whether the call that is entering a zone may return, or yield, before that ends. */
static bool may_outlast_call(void) {
    PyFrameObject *frame = PyEval_GetFrame();
    PyCodeObject *code = frame ? PyFrame_GetCode(frame) : NULL;
    const bool may =
        code && (code->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR) ||
                 PyUnicode_CompareWithASCIIString(code->co_name, "__enter__") == 0 ||
                 PyUnicode_CompareWithASCIIString(code->co_name, "enter_context") == 0);
    Py_XDECREF(code);
    return may;
}

static bool make_room(zone_object *zone) {
    const bool is_inside = zone->open == &zone->first;
    open_zone *open =
        PyMem_Realloc(is_inside ? NULL : zone->open, ((size_t)zone->open_count + 1) * sizeof *open);
    if (!open)
        return false;
    if (is_inside)
        open[0] = zone->first;
    zone->open = open;
    return true;
}

static PyObject *enter(zone_object *zone, PyObject *unused) {
    (void)unused;
    track where = track_of_running_task();
    /* It could not nest with the zone of such a call. */
    if (records_calls && !where.owner && may_outlast_call())
        where = track_of_generator();
    if (zone->open_count && !make_room(zone)) {
        Py_XDECREF(where.owner);
        return PyErr_NoMemory();
    }
    open_zone *open = &zone->open[zone->open_count++];
    open->track = where;
    open->thread = PyThreadState_Get();
    const lapse_id outer = enter_fiber(where.fiber);
    open->token = begin_zone(zone);
    leave_fiber(outer);
    return Py_NewRef(zone);
}

/* The innermost that this task or thread entered, or else the last one. Null if none is open. */
static open_zone *find_open(zone_object *zone) {
    if (zone->open_count <= 1)
        return zone->open_count ? zone->open : NULL;
    const track here = track_of_running_task();
    const PyThreadState *thread = PyThreadState_Get();
    Py_ssize_t at = zone->open_count - 1;
    while (at >= 0 && (here.owner ? zone->open[at].track.owner != here.owner
                                  : zone->open[at].thread != thread))
        at--;
    Py_XDECREF(here.owner);
    return zone->open_count ? &zone->open[at >= 0 ? at : zone->open_count - 1] : NULL;
}

static PyObject *leave(zone_object *zone, PyObject *const *exception, Py_ssize_t count) {
    (void)exception, (void)count;
    open_zone *open = find_open(zone);
    if (!open)
        Py_RETURN_NONE;
    const track where = open->track;
    const lapse_id outer = enter_fiber(where.fiber);
    lapse_end(open->token);
    leave_fiber(outer);
    for (zone->open_count--; open < zone->open + zone->open_count; open++)
        open[0] = open[1];
    Py_XDECREF(where.owner);
    Py_RETURN_NONE;
}

/* A zone is its own bound __enter__ and __exit__, which the number of arguments tells apart. That
 * spares a with statement two objects, and a third of its cost. */
static PyObject *call(PyObject *zone, PyObject *const *arguments, size_t count,
                      PyObject *keywords) {
    switch (keywords ? -1 : PyVectorcall_NARGS(count)) {
    case 0:
        return enter((zone_object *)zone, NULL);
    case 1:
        return decorate(zone, arguments[0]);
    case 3:
        return leave((zone_object *)zone, arguments, 3);
    default:
        return PyErr_Format(PyExc_TypeError, "a zone takes one function, to decorate");
    }
}

/* Stands in the class for one of those methods. */
typedef struct binder_object {
    PyObject base;
    PyObject *unbound;
} binder_object;

static PyObject *bind(PyObject *binder, PyObject *zone, PyObject *type) {
    (void)type;
    return Py_NewRef(zone ? zone : ((binder_object *)binder)->unbound);
}

static PyObject *add_note(zone_object *zone, PyObject *text,
                          void (*add)(lapse_token, const char *, size_t)) {
    PyObject *encoded = encode(text);
    if (!encoded)
        return NULL;
    const open_zone *open = find_open(zone);
    if (open) {
        const lapse_id outer = enter_fiber(open->track.fiber);
        add(open->token, PyBytes_AS_STRING(encoded), (size_t)PyBytes_GET_SIZE(encoded));
        leave_fiber(outer);
    }
    Py_DECREF(encoded);
    Py_RETURN_NONE;
}

static PyObject *add_text(zone_object *zone, PyObject *text) {
    return add_note(zone, text, lapse_zone_text);
}

static PyObject *set_name(zone_object *zone, PyObject *name) {
    return add_note(zone, name, lapse_zone_name);
}

static PyObject *set_value(zone_object *zone, PyObject *value) {
    const long long number = PyLong_AsLongLong(value);
    if (PyErr_Occurred())
        return NULL;
    const open_zone *open = find_open(zone);
    if (open) {
        const lapse_id outer = enter_fiber(open->track.fiber);
        lapse_zone_value(open->token, number);
        leave_fiber(outer);
    }
    Py_RETURN_NONE;
}

static PyObject *copy(zone_object *zone, PyObject *unused) {
    (void)unused;
    return (PyObject *)new_zone(zone->site, zone->name, zone->threshold_ns);
}

/* The same zone, at a function if it has code. It takes `name` unless it has its own. */
static PyObject *move_to(zone_object *zone, PyObject *arguments) {
    PyObject *code, *name;
    if (!PyArg_ParseTuple(arguments, "OU", &code, &name))
        return NULL;
    if (!zone->site)
        return copy(zone, NULL);
    name = zone->name ? zone->name : name;
    lapse_site *site = site_at(PyCode_Check(code) ? (PyCodeObject *)code : NULL, WHOLE_FUNCTION,
                               name, zone->site->color);
    return (PyObject *)new_zone(site, name, zone->threshold_ns);
}

static PyMethodDef methods[] = {
    {"__enter__", AS_METHOD(enter), METH_NOARGS, NULL},
    {"__exit__", AS_METHOD(leave), METH_FASTCALL, NULL},
    {"text", AS_METHOD(add_text), METH_O,
     "text($self, text, /)\n--\n\nAdds a line of text to the open zone."},
    {"value", AS_METHOD(set_value), METH_O,
     "value($self, value, /)\n--\n\nGives the open zone a whole number."},
    {"rename", AS_METHOD(set_name), METH_O,
     "rename($self, name, /)\n--\n\nLabels the open zone, which still counts under its site."},
    {"_copy", AS_METHOD(copy), METH_NOARGS, NULL},
    {"_at", AS_METHOD(move_to), METH_VARARGS, NULL},
    {0}};

PyTypeObject zone_type = {.ob_base = {PyObject_HEAD_INIT(NULL) 0},
                          .tp_name = "lapse.Zone",
                          .tp_doc = "What lapse.zone gives: a context manager, and a decorator.",
                          .tp_basicsize = sizeof(zone_object),
                          .tp_dealloc = (destructor)free_zone,
                          .tp_flags = Py_TPFLAGS_HAVE_VECTORCALL,
                          .tp_call = PyVectorcall_Call,
                          .tp_vectorcall_offset = offsetof(zone_object, call),
                          .tp_methods = methods};

int add_zone_type(PyObject *module) {
    static PyTypeObject binder_type = {.ob_base = {PyObject_HEAD_INIT(NULL) 0},
                                       .tp_name = "lapse._native.Binder",
                                       .tp_basicsize = sizeof(binder_object),
                                       .tp_descr_get = bind};
    static binder_object binders[2];
    if (PyType_Ready(&binder_type) || PyModule_AddType(module, &zone_type))
        return -1;
    for (int i = 0; i < 2 && !binders[i].unbound; i++) {
        PyObject *binder = PyObject_Init(&binders[i].base, &binder_type);
        binders[i].unbound = PyDescr_NewMethod(&zone_type, &methods[i]);
        if (!binders[i].unbound ||
            PyDict_SetItemString(zone_type.tp_dict, methods[i].ml_name, binder))
            return -1;
    }
    PyType_Modified(&zone_type);
    return 0;
}
