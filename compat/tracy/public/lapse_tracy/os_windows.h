/* os.h, on Windows. */
#ifndef LAPSE_TRACY_OS_WINDOWS_H
#define LAPSE_TRACY_OS_WINDOWS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* <windows.h> would bring in thousands of macros, and settle which of its parts the program gets.
 * These agree with it, whether it comes before or after. */
#ifdef __cplusplus
extern "C" {
#endif
__declspec(dllimport) unsigned long __stdcall GetCurrentThreadId(void);
__declspec(dllimport) void *__stdcall GetCurrentThread(void);
__declspec(dllimport) long __stdcall SetThreadDescription(void *, const wchar_t *);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char *, int,
                                                        wchar_t *, int);
#ifdef __cplusplus
}
#endif

static inline uint32_t lapse_tracy_os_thread_id(void) {
    return GetCurrentThreadId();
}

static inline void lapse_tracy_os_name_thread(const char *name) {
    const unsigned utf8 = 65001;
    wchar_t wide[256] = {0};
    MultiByteToWideChar(utf8, 0, name, (int)strnlen(name, 255), wide, 255);
    SetThreadDescription(GetCurrentThread(), wide);
}

/* Its number. */
static inline void lapse_tracy_os_thread_name(uint32_t thread, char *name, int capacity) {
    snprintf(name, (size_t)capacity, "%u", thread);
}

#endif
