/* NVTX's ranges as zones and spans, and its marks as instants. NVTX loads the library that
 * NVTX_INJECTION64_PATH names, and lets it fill in tables of callbacks. The layouts and numbers
 * here are those of its nvtxTypes.h, which stay as they are. */
#include "gpu.h"

#include <unistd.h>
#include <wchar.h>

enum {
    CALLBACKS_TABLE = 1,
    CORE_MODULE = 1,
    DOMAINS_MODULE = 5,
    ARGB_COLOR = 1,
    NARROW_MESSAGE = 1,
    WIDE_MESSAGE = 2,
    REGISTERED_MESSAGE = 3,
    DEEPEST_RANGE = 64
};

typedef struct attributes {
    uint16_t version, size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
} attributes;

typedef void callback(void);

typedef struct callbacks_table {
    size_t size;
    int (*get_module)(int module, callback ****table, unsigned *count);
} callbacks_table;

typedef struct utf8_name {
    char text[512];
} utf8_name;

/* wcstombs would depend on the program's locale. */
static utf8_name utf8_of(const wchar_t *wide) {
    utf8_name name = {{0}};
    for (char *at = name.text; wide && *wide && at + 4 < name.text + sizeof name.text; wide++) {
        const uint32_t point = (uint32_t)*wide & 0x1fffff;
        unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *at++ = (char)((more ? 0xff80 >> more : 0) | point >> 6 * more);
        while (more--)
            *at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    return name;
}

/* The handle of a domain or a string is a site with that name. */
static const lapse_site *register_narrow(const char *name) {
    return lp_label_site("NVTX", name, 0);
}

static const lapse_site *register_wide(const wchar_t *name) {
    return register_narrow(utf8_of(name).text);
}

static const lapse_site *register_narrow_in(const lapse_site *domain, const char *name) {
    (void)domain;
    return register_narrow(name);
}

static const lapse_site *register_wide_in(const lapse_site *domain, const wchar_t *name) {
    (void)domain;
    return register_wide(name);
}

static lapse_site *site_of(const lapse_site *domain, const attributes *event) {
    const int32_t type = event && event->message ? event->message_type : 0;
    const utf8_name wide = utf8_of(type == WIDE_MESSAGE ? event->message : NULL);
    const char *name = type == NARROW_MESSAGE       ? event->message
                       : type == REGISTERED_MESSAGE ? ((const lapse_site *)event->message)->name
                                                    : wide.text;
    return lp_label_site(domain ? domain->name : "NVTX", name,
                         type && event->color_type == ARGB_COLOR ? event->color & 0xffffff : 0);
}

/* Ranges nest within each domain. Those of two domains that cross get the warning `misnested`. */
static _Thread_local struct {
    const lapse_site *domain;
    lapse_token zone;
} ranges[DEEPEST_RANGE];
static _Thread_local unsigned depth;

static int level_in(const lapse_site *domain) {
    int level = 0;
    for (unsigned i = 0; i < depth; i++)
        level += i >= DEEPEST_RANGE || ranges[i].domain == domain;
    return level;
}

static int push_in(const lapse_site *domain, const attributes *event) {
    const int level = level_in(domain);
    if (depth < DEEPEST_RANGE) {
        ranges[depth].domain = domain;
        ranges[depth].zone = lapse_begin(site_of(domain, event));
    }
    depth++;
    return level;
}

static int pop_in(const lapse_site *domain) {
    unsigned after = depth;
    while (after && after <= DEEPEST_RANGE && ranges[after - 1].domain != domain)
        after--;
    if (!after)
        return -1;
    if (after <= DEEPEST_RANGE) {
        lapse_end(ranges[after - 1].zone);
        memmove(ranges + after - 1, ranges + after, (depth - after) * sizeof *ranges);
    }
    depth--;
    return level_in(domain);
}

static uint64_t start_in(const lapse_site *domain, const attributes *event) {
    return lapse_span_begin(site_of(domain, event), NULL);
}

static void end_in(const lapse_site *domain, uint64_t range) {
    (void)domain;
    lapse_span_end(range);
}

static int mark_in(const lapse_site *domain, const attributes *event) {
    lapse_instant(site_of(domain, event), NULL);
    return 0;
}

static int pop(void) {
    return pop_in(NULL);
}

static void name_thread_narrow(uint32_t thread, const char *name) {
    if (thread == (uint32_t)gettid())
        lapse_thread_name(name);
}

static void name_thread_wide(uint32_t thread, const wchar_t *name) {
    name_thread_narrow(thread, utf8_of(name).text);
}

#define THREE_FORMS(result, name)                                                    \
    static result name(const attributes *event) {                                    \
        return name##_in(NULL, event);                                               \
    }                                                                                \
    static result name##_narrow(const char *text) {                                  \
        return name(&(attributes){.message_type = NARROW_MESSAGE, .message = text}); \
    }                                                                                \
    static result name##_wide(const wchar_t *text) {                                 \
        return name(&(attributes){.message_type = WIDE_MESSAGE, .message = text});   \
    }
THREE_FORMS(int, mark)
THREE_FORMS(uint64_t, start)
THREE_FORMS(int, push)

static void fill_module(const callbacks_table *tables, int module, callback *const *ours,
                        size_t our_count) {
    callback ***table;
    unsigned count;
    if (!tables->get_module(module, &table, &count))
        return;
    for (size_t i = 0; i < LP_MIN(count, our_count); i++)
        if (ours[i] && table[i])
            *table[i] = ours[i];
}

LP_STANDS_IN int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t which)) {
    /* clang-format off */
#define AS(function) (callback *)(function)
    static callback *const core[] = {
        [1] = AS(mark), AS(mark_narrow), AS(mark_wide), AS(start), AS(start_narrow), AS(start_wide),
        AS(lapse_span_end), AS(push), AS(push_narrow), AS(push_wide), AS(pop),
        [14] = AS(name_thread_narrow), AS(name_thread_wide)};
    static callback *const domains[] = {
        [1] = AS(mark_in), AS(start_in), AS(end_in), AS(push_in), AS(pop_in),
        [10] = AS(register_narrow_in), AS(register_wide_in), AS(register_narrow), AS(register_wide)};
    /* clang-format on */
    const callbacks_table *tables = get_table(CALLBACKS_TABLE);
    if (!tables)
        return 0;
    fill_module(tables, CORE_MODULE, core, sizeof core / sizeof *core);
    fill_module(tables, DOMAINS_MODULE, domains, sizeof domains / sizeof *domains);
    return 1;
}
