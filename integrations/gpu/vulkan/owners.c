/* From a handle to its instance or device. An instance shares its dispatch table with its physical
 * devices, and a device with its queues and command buffers. Each of those starts with a pointer to
 * it. */
#include "layer.h"

static lp_map owners;
static pthread_rwlock_t owners_lock = PTHREAD_RWLOCK_INITIALIZER;

static uint64_t key_of(const void *handle) {
    return *(const uintptr_t *)handle;
}

void *lp_vk_owner_of(const void *handle) {
    pthread_rwlock_rdlock(&owners_lock);
    const uint64_t *found = lp_map_find(&owners, key_of(handle));
    void *owner = found ? (void *)(uintptr_t)*found : NULL;
    pthread_rwlock_unlock(&owners_lock);
    return owner;
}

bool lp_vk_set_owner(const void *handle, void *owner) {
    pthread_rwlock_wrlock(&owners_lock);
    uint64_t *place = owner ? lp_map_insert(&owners, key_of(handle)) : NULL;
    if (place)
        *place = (uintptr_t)owner;
    else
        lp_map_remove(&owners, key_of(handle));
    pthread_rwlock_unlock(&owners_lock);
    return place;
}

lp_vk_device *lp_vk_device_of(const void *handle) {
    return lp_vk_owner_of(handle);
}
