/* The layer's place in the loader's chains, as Vulkan's "Layer Interface to the Loader" has it. */
#include "layer.h"

#include <stdlib.h>

/* The two kinds of link begin alike. */
static void *find_link(const void *next, VkStructureType type, VkLayerFunction function) {
    const VkLayerDeviceCreateInfo *link = lp_vk_find_in_chain(next, type);
    while (link && link->function != function)
        link = lp_vk_find_in_chain(link->pNext, type);
    return (void *)link;
}

/* Returns the new list, to be freed; or null if it stays as it is. */
static const char **add_extension(const char *const **names, uint32_t *count, const char *name) {
    for (uint32_t i = 0; i < *count; i++)
        if (strcmp((*names)[i], name) == 0)
            return NULL;
    const char **longer = (const char **)calloc(*count + 1, sizeof *longer);
    if (!longer)
        return NULL;
    for (uint32_t i = 0; i < *count; i++)
        longer[i] = (*names)[i];
    longer[(*count)++] = name;
    *names = longer;
    return longer;
}

static VkResult create_instance(const VkInstanceCreateInfo *asked,
                                const VkAllocationCallbacks *allocator, VkInstance *handle) {
    VkLayerInstanceCreateInfo *link =
        find_link(asked->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    lp_vk_instance *instance = link ? calloc(1, sizeof *instance) : NULL;
    if (!instance)
        return VK_ERROR_INITIALIZATION_FAILED;
    instance->find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    /* Calibrated timestamps need it, and the loader has it even for a driver that does not. */
    VkInstanceCreateInfo info = *asked;
    const char **names = add_extension(&info.ppEnabledExtensionNames, &info.enabledExtensionCount,
                                       VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
    VkResult result =
        ((PFN_vkCreateInstance)instance->find(NULL, "vkCreateInstance"))(&info, allocator, handle);
    free((void *)names);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
#define FIND(name) instance->name = (PFN_vk##name)instance->find(*handle, "vk" #name);
        LP_VK_INSTANCE_CALLS(FIND)
#undef FIND
        if (lp_vk_set_owner(*handle, instance))
            return result;
        instance->DestroyInstance(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator) {
    lp_vk_instance *instance = lp_vk_owner_of(handle);
    lp_vk_set_owner(handle, NULL);
    instance->DestroyInstance(handle, allocator);
    free(instance);
}

static bool has_extension(const lp_vk_device *device, const char *name) {
    uint32_t count = 0;
    device->instance->EnumerateDeviceExtensionProperties(device->physical, NULL, &count, NULL);
    VkExtensionProperties *all = calloc(count + 1, sizeof *all);
    bool is_found = false;
    if (all && device->instance->EnumerateDeviceExtensionProperties(device->physical, NULL, &count,
                                                                    all) >= 0)
        for (uint32_t i = 0; i < count; i++)
            is_found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return is_found;
}

/* Several calls began as extensions, with the same parameters. */
static PFN_vkVoidFunction find_by_either_name(const lp_vk_device *device, const char *name,
                                              const char *extension_name) {
    PFN_vkVoidFunction found = device->find(device->handle, extension_name);
    return found ? found : device->find(device->handle, name);
}

static void describe_device(lp_vk_device *device) {
#define FIND(name) \
    device->name = (PFN_vk##name)find_by_either_name(device, "vk" #name, "vk" #name "KHR");
    LP_VK_DEVICE_CALLS(FIND)
    LP_VK_DEVICE_HOOKS(FIND)
#undef FIND
    VkPhysicalDeviceProperties properties;
    uint32_t families = sizeof device->families / sizeof *device->families;
    device->instance->GetPhysicalDeviceProperties(device->physical, &properties);
    device->instance->GetPhysicalDeviceMemoryProperties(device->physical, &device->memory);
    device->instance->GetPhysicalDeviceQueueFamilyProperties(device->physical, &families,
                                                             device->families);
    device->ns_per_tick = properties.limits.timestampPeriod;
    pthread_mutex_init(&device->lock, NULL);
    lapse_about(properties.deviceName, LAPSE_TERMINATED);
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *asked,
                              const VkAllocationCallbacks *allocator, VkDevice *handle) {
    const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = find_link(asked->pNext, type, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *data = find_link(asked->pNext, type, VK_LOADER_DATA_CALLBACK);
    lp_vk_device *device = link && data ? calloc(1, sizeof *device) : NULL;
    if (!device)
        return VK_ERROR_INITIALIZATION_FAILED;
    device->physical = physical;
    device->instance = lp_vk_owner_of(physical);
    device->find = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->set_loader_data = data->u.pfnSetDeviceLoaderData;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkDeviceCreateInfo info = *asked;
    const char **names = NULL;
    if (has_extension(device, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME))
        names = add_extension(&info.ppEnabledExtensionNames, &info.enabledExtensionCount,
                              VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    VkResult result = create(physical, &info, allocator, handle);
    free((void *)names);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        describe_device(device);
        if (lp_vk_set_owner(*handle, device))
            return result;
        device->DestroyDevice(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(device);
    return result;
}

void lp_vk_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    lp_vk_device *device = lp_vk_owner_of(handle);
    lp_vk_close_queues(device);
    lp_vk_forget_all_commands(device);
    lp_map_free(&device->swapchains);
    lp_vk_set_owner(handle, NULL);
    device->DestroyDevice(handle, allocator);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name);

/* The layer's own in place of `next`, unless there is no such call. */
static PFN_vkVoidFunction hook_for(const char *name, PFN_vkVoidFunction next) {
#define HOOK(call) {"vk" #call, (PFN_vkVoidFunction)lp_vk_##call},
    static const struct {
        const char *name;
        PFN_vkVoidFunction hook;
    } hooks[] = {{"vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance},
                 {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)find_for_device},
                 LP_VK_DEVICE_HOOKS(HOOK)};
    for (size_t i = 0; next && i < sizeof hooks / sizeof *hooks; i++) {
        const size_t size = strlen(hooks[i].name);
        if (strncmp(name, hooks[i].name, size) == 0 &&
            (!name[size] || strcmp(name + size, "KHR") == 0))
            return hooks[i].hook;
    }
    return next;
}

static PFN_vkVoidFunction find_for_device(VkDevice handle, const char *name) {
    const lp_vk_device *device = handle ? lp_vk_owner_of(handle) : NULL;
    return device ? hook_for(name, device->find(handle, name)) : NULL;
}

static PFN_vkVoidFunction find_for_instance(VkInstance handle, const char *name) {
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)find_for_instance;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    const lp_vk_instance *instance = handle ? lp_vk_owner_of(handle) : NULL;
    return instance ? hook_for(name, instance->find(handle, name)) : NULL;
}

/* The manifest names it. Under its usual name, another layer's calls could be bound to it. */
LP_STANDS_IN VkResult lapse_negotiate_vulkan_layer(VkNegotiateLayerInterface *layer) {
    if (layer->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    layer->loaderLayerInterfaceVersion = 2;
    layer->pfnGetInstanceProcAddr = find_for_instance;
    layer->pfnGetDeviceProcAddr = find_for_device;
    layer->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
