/* Built as a library that the program links, and as plug-ins that it loads and unloads. */
#include <lapse/lapse.h>

__attribute__((visibility("default"))) void MODULE_FUNCTION(void) {
    for (int i = 0; i < 10; i++) {
        LAPSE_FUNCTION();
    }
}

#ifdef IS_LINKED
__attribute__((constructor)) static void library_starts(void) {
    LAPSE_FUNCTION();
}

__attribute__((destructor)) static void library_ends(void) {
    LAPSE_FUNCTION();
}
#endif
