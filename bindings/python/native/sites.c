/* From a place in Python's code to a site. A cache goes by the addresses of the code and the name,
 * and holds on to both, so that no other object can get those. */
#include "native.h"

enum {
    CACHE_BITS = 14
};

typedef struct cached_site {
    PyCodeObject *code;
    PyObject *name;
    int instruction;
    uint32_t color;
    lapse_site *site;
} cached_site;

static cached_site cache[1 << CACHE_BITS];
static PyObject *hidden_prefixes;

PyObject *encode(PyObject *text) {
    if (PyUnicode_Check(text))
        return PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    return PyErr_Format(PyExc_TypeError, "expected str, not %s", Py_TYPE(text)->tp_name);
}

void hide_files(PyObject *prefixes) {
    Py_XSETREF(hidden_prefixes, Py_NewRef(prefixes));
}

static bool is_hidden(const PyCodeObject *code) {
    for (Py_ssize_t i = 0; hidden_prefixes && i < PyTuple_GET_SIZE(hidden_prefixes); i++)
        if (PyUnicode_Tailmatch(code->co_filename, PyTuple_GET_ITEM(hidden_prefixes, i), 0,
                                PY_SSIZE_T_MAX, -1) == 1)
            return true;
    return false;
}

static lapse_site *define_site(const cached_site *key) {
    PyCodeObject *code = key->code;
    if (code && !key->name && is_hidden(code))
        return NULL;
    PyObject *const texts[] = {key->name, code ? code->co_qualname : NULL,
                               code ? code->co_filename : NULL};
    PyObject *encoded[3];
    const char *strings[3];
    for (int i = 0; i < 3; i++) {
        encoded[i] = texts[i] ? encode(texts[i]) : NULL;
        strings[i] = encoded[i] ? PyBytes_AS_STRING(encoded[i]) : NULL;
        PyErr_Clear();
    }
    const int line = code ? PyCode_Addr2Line(code, key->instruction) : 0;
    lapse_site *site = lapse_site_define(&(lapse_site){.name = strings[0],
                                                       .function = strings[1],
                                                       .file = strings[2],
                                                       .line = line > 0 ? (uint32_t)line : 0,
                                                       .color = key->color});
    for (int i = 0; i < 3; i++)
        Py_XDECREF(encoded[i]);
    return site;
}

lapse_site *site_at(PyCodeObject *code, int instruction, PyObject *name, uint32_t color) {
    const uint64_t mixed = (uintptr_t)code + 31 * (uintptr_t)name + (unsigned)instruction;
    cached_site *place = &cache[mixed * 0x9e3779b97f4a7c15u >> (64 - CACHE_BITS)];
    if (place->code == code && place->instruction == instruction && place->name == name &&
        place->color == color)
        return place->site;
    cached_site added = {(PyCodeObject *)Py_XNewRef((PyObject *)code), Py_XNewRef(name),
                         instruction, color, NULL};
    added.site = define_site(&added);
    /* Letting go may run any code, which may come here again. */
    const cached_site evicted = *place;
    *place = added;
    Py_XDECREF(evicted.code);
    Py_XDECREF(evicted.name);
    return added.site;
}
