/* Tracy has one callback for all parameters, which may be registered after they are set up, and
 * tells them apart by an index. */
#include "layer.h"
#include "system.h"

static tracy_mutex tracy_parameter_lock = TRACY_MUTEX_INITIALIZER;
static lapse_tracy_parameter_callback tracy_parameter_callback;
static void *tracy_parameter_data;

void lapse_tracy_parameter_register(lapse_tracy_parameter_callback callback, void *data) {
    tracy_lock(&tracy_parameter_lock);
    tracy_parameter_callback = callback;
    tracy_parameter_data = data;
    tracy_unlock(&tracy_parameter_lock);
}

static void tracy_parameter_changed(void *index, int64_t value) {
    tracy_lock(&tracy_parameter_lock);
    lapse_tracy_parameter_callback callback = tracy_parameter_callback;
    void *data = tracy_parameter_data;
    tracy_unlock(&tracy_parameter_lock);
    value = value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value;
    if (callback)
        callback(data, (uint32_t)(uintptr_t)index, (int32_t)value);
}

/* The types have the same numbers in both. */
void lapse_tracy_parameter_setup(uint32_t index, const char *name, int32_t type, int32_t value) {
    bool is_known = type >= LAPSE_PARAMETER_INTEGER && type <= LAPSE_PARAMETER_TRIGGER;
    lapse_parameter_define(name, is_known ? (lapse_parameter_type)type : LAPSE_PARAMETER_INTEGER,
                           value, tracy_parameter_changed, (void *)(uintptr_t)index);
}
