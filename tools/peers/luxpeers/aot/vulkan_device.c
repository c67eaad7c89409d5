// Halide picks a Vulkan device by its type alone. This hides every device but the named one from it.
// The few declarations needed are written out, so that building needs no Vulkan headers.

#include <stdio.h>
#include <string.h>

#include "HalideRuntime.h"

enum { MAX_DEVICES = 64, NAME_BYTES = 256, VK_ERROR_INITIALIZATION_FAILED = -3 };

// VkPhysicalDeviceProperties, with ample room for what follows the name.
typedef struct {
    uint32_t versions_and_type[5];
    char name[NAME_BYTES];
    uint64_t rest[128];
} properties_t;

static void *(*get_function)(void *instance, const char *name);
static char wanted[NAME_BYTES];

static int enumerate_wanted(void *instance, uint32_t *count, void **devices) {
    int (*enumerate)(void *, uint32_t *, void **) = get_function(instance, "vkEnumeratePhysicalDevices");
    void (*describe)(void *, properties_t *) = get_function(instance, "vkGetPhysicalDeviceProperties");
    void *all[MAX_DEVICES];
    uint32_t total = MAX_DEVICES;
    int status = enumerate(instance, &total, all);
    for (uint32_t i = 0; status >= 0 && i < total; i++) {
        properties_t properties;
        describe(all[i], &properties);
        if (strstr(properties.name, wanted)) {
            *count = 1;
            if (devices) {
                devices[0] = all[i];
            }
            return 0;
        }
    }
    char message[NAME_BYTES + 64];
    snprintf(message, sizeof message, "no Vulkan device is named \"%s\"", wanted);
    halide_error(NULL, message);
    *count = 0;
    return VK_ERROR_INITIALIZATION_FAILED;
}

static void *get_filtered_function(void *instance, const char *name) {
    return strcmp(name, "vkEnumeratePhysicalDevices") ? get_function(instance, name) : enumerate_wanted;
}

static void *get_filtered_symbol(void *library, const char *name) {
    void *symbol = halide_default_get_library_symbol(library, name);
    if (!symbol || strcmp(name, "vkGetInstanceProcAddr")) {
        return symbol;
    }
    get_function = symbol;
    return get_filtered_function;
}

void peer_use_device(const char *name) {
    snprintf(wanted, sizeof wanted, "%s", name);
    halide_set_custom_get_library_symbol(get_filtered_symbol);
}
