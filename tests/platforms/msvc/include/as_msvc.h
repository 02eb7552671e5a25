/* Comes before each file that clang compiles in MSVC's place, and takes away what MSVC lacks.
 *
 * Wine's headers stand in for Microsoft's. They and clang's own need gcc's words, so they are read
 * here first. */
#pragma clang system_header

#define WIN32_LEAN_AND_MEAN
#define WINE_UNICODE_NATIVE
#define _UCRT
#define _ACRTIMP
#include <intrin.h>
#define _InterlockedCompareExchange128 wine_defines_what_clang_has
#include <winsock2.h>

#include <windows.h>
#undef _InterlockedCompareExchange128

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <io.h>
#include <iphlpapi.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tlhelp32.h>
#include <ws2tcpip.h>

/* Microsoft declares these in <windows.h>, and Wine 8 does not. */
EXTERN_C __declspec(dllimport) BOOL WINAPI SetThreadStackGuarantee(ULONG *);
EXTERN_C __declspec(dllimport) void *WINAPI RtlPcToFileHeader(void *, void **);

#undef __clang__
#undef __x86_64__
#pragma GCC poison __attribute__ __asm__ __asm __thread __typeof__ __extension__ __int128
#pragma GCC poison __PRETTY_FUNCTION__ __restrict__ __inline__ __auto_type ssize_t
