/* What the parts of the Windows layer share.
 *
 * It needs Windows 10, and imports only kernel32, ws2_32 and advapi32, which programs written for
 * Tracy link anyway. Anything else is looked up while the program runs. Text is UTF-8 everywhere
 * outside this folder. */
#ifndef LAPSE_OS_WINDOWS_WINDOWS_H
#define LAPSE_OS_WINDOWS_WINDOWS_H

#include "../../base/atomic.h"
#include "../os.h"

#include <errno.h>

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <winsock2.h>

#include <windows.h>

#ifdef _MSC_VER
#pragma comment(lib, "advapi32.lib")
#pragma comment(lib, "ws2_32.lib")
#endif

/* LP_KEEP_ERRORS lasts to the end of the scope. Programs here read GetLastError as others read
 * errno. */
typedef struct lp_saved_errors {
    DWORD of_system;
    int of_library;
} lp_saved_errors;

static inline void lp_restore_errors(const lp_saved_errors *saved) {
    errno = saved->of_library;
    SetLastError(saved->of_system);
}

#ifdef LAPSE_DETAIL_GNU
#define LP_KEEP_ERRORS              \
    const lp_saved_errors lp_errors \
        __attribute__((cleanup(lp_restore_errors), unused)) = {GetLastError(), errno}
#else
struct lp_error_keeper {
    lp_saved_errors saved;
    ~lp_error_keeper() { lp_restore_errors(&saved); }
};
#define LP_KEEP_ERRORS const lp_error_keeper lp_errors = {{GetLastError(), errno}}
#endif

/* The errno value that is nearest to GetLastError. */
int lp_windows_last_error(void);

typedef void lp_any_function(void);
/* Null unless the library is loaded and has it. */
lp_any_function *lp_windows_function(const wchar_t *library, const char *name);
/* The same, remembered in `*known`. */
lp_any_function *lp_windows_cached_function(lp_any_function **known, const wchar_t *library,
                                            const char *name);

static inline const IMAGE_NT_HEADERS *lp_windows_headers(const void *module) {
    return (const IMAGE_NT_HEADERS *)(const void *)((const char *)module +
                                                    ((const IMAGE_DOS_HEADER *)module)->e_lfanew);
}

/* NtCurrentTeb, of which gcc 12 warns that it reads an array at address 0x30. */
static inline const NT_TIB *lp_windows_thread_block(void) {
#ifdef LAPSE_DETAIL_GNU
    const NT_TIB *block;
    __asm__ __volatile__("mov {%%gs:0x30, %0|%0, gs:[0x30]}" : "=r"(block));
    return block;
#else
    return (const NT_TIB *)__readgsqword(0x30);
#endif
}

/* False if it is not UTF-8 or does not fit. */
bool lp_windows_widen(const char *text, wchar_t *wide, size_t capacity);
/* False if it does not fit; then it is cut short. */
bool lp_windows_narrow(const wchar_t *wide, char *text, size_t capacity);
/* The same for a path, whose separators become slashes. */
bool lp_windows_narrow_path(const wchar_t *wide, char *path, size_t capacity);

enum {
    LP_PREFIX_ROOM = 8
};

typedef struct lp_windows_path {
    char absolute[LP_PATH_SIZE];
    const wchar_t *to_open; /* in `room` */
    wchar_t room[LP_PREFIX_ROOM + LP_PATH_SIZE];
} lp_windows_path;

int lp_windows_find_path(const char *path, lp_windows_path *found);

/* The registers as they will be once the calling thread returns to `from`, which is on its stack.
 */
void lp_windows_context_at(const void *from, CONTEXT *machine);

#endif
