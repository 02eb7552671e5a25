#include "layer.h"

#include <dlfcn.h>

static const char *const libraries[] = {"libGLX.so.0", "libEGL.so.1", "libGL.so.1",
                                        "libGLESv2.so.2", "libOpenGL.so.0"};
#define LIBRARY_COUNT (sizeof libraries / sizeof *libraries)

typedef lapse_gl_function symbol_finder(void *library, const char *name);

/* A sanitizer calls dlsym before it is ready. */
#define BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread")))

static BEFORE_SANITIZERS symbol_finder *system_dlsym(void) {
    static void *found;
    if (!LP_PEEK(&found))
        LP_POKE(&found, dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"));
    return (symbol_finder *)LP_PEEK(&found);
}

/* One that is loaded stays so, since its functions are remembered. */
static lapse_gl_function find_in_library(size_t which, const char *name) {
    void *library = dlopen(libraries[which], RTLD_LAZY | RTLD_NOLOAD);
    return library ? system_dlsym()(library, name) : NULL;
}

/* A miss must leave nothing for the program's dlerror. */
lapse_gl_function lp_gl_system_function(const char *name) {
    lapse_gl_function found = system_dlsym()(RTLD_NEXT, name);
    for (size_t i = 0; !found && i < LIBRARY_COUNT; i++)
        found = find_in_library(i, name);
    (void)dlerror();
    return found;
}

static lapse_gl_function load_through(const char *loader, const char *name) {
    lapse_gl_loader load = (lapse_gl_loader)lp_gl_system_function(loader);
    return load ? load(name) : NULL;
}

lapse_gl_function lp_glx_load(const char *name) {
    return load_through("glXGetProcAddressARB", name);
}

lapse_gl_function lp_egl_load(const char *name) {
    return load_through("eglGetProcAddress", name);
}

static const lp_gl_hook *hook_named(const char *name) {
    for (const lp_gl_hook *hook = lp_gl_hooks; hook->name; hook++)
        if (strcmp(hook->name, name) == 0)
            return hook;
    return NULL;
}

lapse_gl_function lp_gl_substitute(const char *name, lapse_gl_function found) {
    const lp_gl_hook *hook = found ? hook_named(name) : NULL;
    if (!hook || found == hook->own)
        return found;
    if (!LP_PEEK(hook->next))
        LP_POKE(hook->next, found);
    return hook->own;
}

/* Others, such as ANGLE, have the same names for their own contexts. */
static bool is_the_system_s(const char *name, lapse_gl_function function) {
    bool is_found = false;
    for (size_t i = 0; !is_found && i < LIBRARY_COUNT; i++)
        is_found = find_in_library(i, name) == function;
    (void)dlerror();
    return is_found;
}

/* A program that looks everywhere must not find OpenGL where there is only this library. */
static lapse_gl_function find_gl_symbol(void *library, const char *name) {
    const lp_gl_hook *hook = hook_named(name);
    lapse_gl_function found = system_dlsym()(library, name);
    if (hook && found == hook->own)
        found = system_dlsym()(RTLD_NEXT, name);
    return hook && found && is_the_system_s(name, found) ? lp_gl_substitute(name, found) : found;
}

__attribute__((used)) BEFORE_SANITIZERS symbol_finder *lp_choose_dlsym(const void *library,
                                                                       const char *name) {
    const char *rest = name + (name[0] == 'e');
    return library != RTLD_NEXT && rest[0] == 'g' && rest[1] == 'l' && hook_named(name)
               ? find_gl_symbol
               : system_dlsym();
}

/* What dlsym finds depends on who calls it, so the system's must be reached by a jump. */
__asm__(".text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    sub $24, %rsp\n"
        "    .cfi_adjust_cfa_offset 24\n"
        "    mov %rdi, (%rsp)\n"
        "    mov %rsi, 8(%rsp)\n"
        "    call lp_choose_dlsym\n"
        "    mov (%rsp), %rdi\n"
        "    mov 8(%rsp), %rsi\n"
        "    add $24, %rsp\n"
        "    .cfi_adjust_cfa_offset -24\n"
        "    jmp *%rax\n"
        "    .cfi_endproc\n"
        ".size dlsym, . - dlsym\n");
