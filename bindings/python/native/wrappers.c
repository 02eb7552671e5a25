/* A function with a zone round each call. Like a function, it binds to an instance, has attributes
 * and is pickled by its name. */
#include "native.h"

#include <stddef.h>

typedef struct wrapper_object {
    PyObject base;
    vectorcallfunc call;
    PyObject *function, *attributes, *weak_references;
    zone_object *zone;
} wrapper_object;

static PyObject *call(PyObject *self, PyObject *const *arguments, size_t count,
                      PyObject *keywords) {
    const wrapper_object *wrapper = (const wrapper_object *)self;
    const track where = track_of_running_task();
    const lapse_id outer = enter_fiber(where.fiber);
    const lapse_token token = begin_zone(wrapper->zone);
    PyObject *result = PyObject_Vectorcall(wrapper->function, arguments, count, keywords);
    lapse_end(token);
    leave_fiber(outer);
    Py_XDECREF(where.owner);
    return result;
}

static PyObject *new_wrapper(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    PyObject *function, *zone;
    if (!PyArg_ParseTuple(arguments, "OO!", &function, &zone_type, &zone))
        return NULL;
    wrapper_object *wrapper = (wrapper_object *)type->tp_alloc(type, 0);
    if (wrapper) {
        wrapper->call = call;
        wrapper->function = Py_NewRef(function);
        wrapper->zone = (zone_object *)Py_NewRef(zone);
    }
    return (PyObject *)wrapper;
}

/* Py_VISIT wants these names. */
static int traverse(wrapper_object *wrapper, visitproc visit, void *arg) {
    Py_VISIT(wrapper->function);
    Py_VISIT(wrapper->attributes);
    return 0;
}

static void free_wrapper(wrapper_object *wrapper) {
    PyObject_GC_UnTrack(wrapper);
    if (wrapper->weak_references)
        PyObject_ClearWeakRefs((PyObject *)wrapper);
    Py_DECREF(wrapper->function);
    Py_DECREF(wrapper->zone);
    Py_XDECREF(wrapper->attributes);
    PyObject_GC_Del(wrapper);
}

static PyObject *bind(PyObject *wrapper, PyObject *instance, PyObject *type) {
    (void)type;
    return instance && instance != Py_None ? PyMethod_New(wrapper, instance) : Py_NewRef(wrapper);
}

static PyObject *describe(wrapper_object *wrapper) {
    return PyObject_Repr(wrapper->function);
}

static PyObject *reduce(PyObject *wrapper, PyObject *unused) {
    (void)unused;
    return PyObject_GetAttrString(wrapper, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, NULL}, {0}};
static PyGetSetDef properties[] = {
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL}, {0}};

PyTypeObject wrapper_type = {.ob_base = {PyObject_HEAD_INIT(NULL) 0},
                             .tp_name = "lapse._native.Wrapper",
                             .tp_basicsize = sizeof(wrapper_object),
                             .tp_flags = Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                                         Py_TPFLAGS_METHOD_DESCRIPTOR,
                             .tp_new = new_wrapper,
                             .tp_dealloc = (destructor)free_wrapper,
                             .tp_traverse = (traverseproc)traverse,
                             .tp_call = PyVectorcall_Call,
                             .tp_vectorcall_offset = offsetof(wrapper_object, call),
                             .tp_dictoffset = offsetof(wrapper_object, attributes),
                             .tp_weaklistoffset = offsetof(wrapper_object, weak_references),
                             .tp_descr_get = bind,
                             .tp_repr = (reprfunc)describe,
                             .tp_methods = methods,
                             .tp_getset = properties};
