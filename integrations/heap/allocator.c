/* An allocator other than the C library's, such as jemalloc or mimalloc. Its `new` does not go
 * through the exported malloc, and it has calls of its own. All their arguments travel in the first
 * four registers for integers, so one type serves for them all. */
#include "redirect.h"

#include "os/linux/linux.h"

#include <dlfcn.h>
#include <link.h>

lp_code_range lp_inner_code[2];

typedef void *allocator_call(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d);

#define REPLACEMENT(name)                   \
    static allocator_call *original_##name; \
    static void *replacement_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d)
#define ALLOCATES(name, size)                                                         \
    REPLACEMENT(name) {                                                               \
        return lp_record_allocation(original_##name(a, b, c, d), size, LAPSE_CALLER); \
    }
#define REALLOCATES(name, size)                                                               \
    REPLACEMENT(name) {                                                                       \
        lp_pending_free old = lp_begin_reallocation((void *)a, LAPSE_CALLER);                 \
        return lp_record_reallocation(&old, original_##name(a, b, c, d), size, LAPSE_CALLER); \
    }
#define FREES(name)                                                                              \
    REPLACEMENT(name) {                                                                          \
        lp_record_free((void *)a, LAPSE_CALLER);                                                 \
        void *nothing = original_##name(a, b, c, d);                                             \
        lapse_detail_keep_frame(); /* or a jump on to free would look like the program's call */ \
        return nothing;                                                                          \
    }
#include "allocator.def"
#undef ALLOCATES
#undef REALLOCATES
#undef FREES

#define FREES(name) {#name, (void *)replacement_##name, (void **)&original_##name},
#define ALLOCATES(name, size) FREES(name)
#define REALLOCATES(name, size) FREES(name)
static const lp_redirection redirections[] = {
#include "allocator.def"
};

/* ThreadSanitizer allocates while it starts, and what it stands in for cannot be called until it
 * has. So there the allocator is adopted by the constructor, and nothing is recorded before. */
extern void lp_race_detector_start(void) __asm__("__tsan_init") __attribute__((weak));
static const void *malloc_to_adopt;

static void adopt(const void *its_malloc) {
    LP_KEEP_ERRNO;
    const void *in_libc;
    lp_find_next(&in_libc, "__errno_location");
    lp_inner_code[0] = lp_range_of_module(redirections);
    lp_code_range allocator = lp_range_of_module(its_malloc);
    if ((uintptr_t)in_libc - allocator.start < allocator.size)
        return;
    lp_inner_code[1] = allocator;
    lp_redirect(its_malloc, redirections, sizeof redirections / sizeof *redirections);
}

void lp_adopt_allocator(const void *its_malloc) {
    if (lp_race_detector_start) {
        lp_inner_code[0] = (lp_code_range){0, UINTPTR_MAX};
        malloc_to_adopt = its_malloc;
    } else {
        adopt(its_malloc);
    }
}

/* The executable's symbols come before any library's. One that is not position-independent may
 * have a stub for malloc, which is an undefined symbol. */
static bool has_malloc_of_its_own(void) {
    const void *in_use = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = NULL;
    Dl_info unused;
    return !lp_is_inner_call(in_use) &&
           dladdr1(in_use, &unused, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

__attribute__((constructor)) static void start_with_the_program(void) {
    LP_KEEP_ERRNO;
    lp_heap_start();
    if (malloc_to_adopt)
        adopt(malloc_to_adopt);
    if (has_malloc_of_its_own())
        lp_warn_about("own_malloc",
                      "%s has a malloc of its own, so --heap sees only what that passes on, and "
                      "the mappings that it makes",
                      program_invocation_short_name);
}
