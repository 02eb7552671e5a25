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
struct HINSTANCE__;
typedef long long(__stdcall *lapse_tracy_os_function)();
__declspec(dllimport) struct HINSTANCE__ *__stdcall GetModuleHandleA(const char *);
__declspec(dllimport) lapse_tracy_os_function
    __stdcall GetProcAddress(struct HINSTANCE__ *, const char *);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char *, int,
                                                        wchar_t *, int);
#ifdef __cplusplus
}
#endif

static inline uint32_t lapse_tracy_os_thread_id(void) {
    return GetCurrentThreadId();
}

/* The first versions of Windows 10 that have the function have it in this DLL alone. */
static inline void lapse_tracy_os_name_thread(const char *name) {
    typedef long __stdcall describe_thread(void *, const wchar_t *);
    describe_thread *describe = (describe_thread *)(void (*)(void))GetProcAddress(
        GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");
    const unsigned utf8 = 65001;
    wchar_t wide[256] = {0};
    MultiByteToWideChar(utf8, 0, name, (int)strnlen(name, 255), wide, 255);
    if (describe)
        describe(GetCurrentThread(), wide);
}

/* Its number. */
static inline void lapse_tracy_os_thread_name(uint32_t thread, char *name, int capacity) {
    snprintf(name, (size_t)capacity, "%u", thread);
}

#endif
