/* Text on Windows: to and from UTF-16, the environment, and standard error. */
#include "windows.h"

#include <string.h>

bool lp_windows_widen(const char *text, wchar_t *wide, size_t capacity) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, (int)capacity) > 0;
}

bool lp_windows_narrow(const wchar_t *wide, char *text, size_t capacity) {
    if (WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) > 0)
        return true;
    const size_t most_bytes_a_unit = 3;
    int units = (int)wcsnlen(wide, (capacity - 1) / most_bytes_a_unit);
    text[WideCharToMultiByte(CP_UTF8, 0, wide, units, text, (int)capacity - 1, NULL, NULL)] = '\0';
    return false;
}

bool lp_windows_narrow_path(const wchar_t *wide, char *path, size_t capacity) {
    bool fits = lp_windows_narrow(wide, path, capacity);
    for (char *at = path; (at = strchr(at, '\\')) != NULL;)
        *at = '/';
    return fits;
}

bool lp_os_has_environment(void) {
    return true;
}

/* Its text follows it. */
typedef struct kept_value {
    struct kept_value *next;
} kept_value;

/* Callers keep what getenv gives them, so each distinct value stays for good. */
static const char *keep_environment_value(const char *text) {
    static kept_value *values;
    for (const kept_value *value = LP_LOAD(&values); value; value = value->next)
        if (strcmp((const char *)(value + 1), text) == 0)
            return (const char *)(value + 1);
    size_t size = strlen(text) + 1;
    kept_value *added = (kept_value *)HeapAlloc(GetProcessHeap(), 0, sizeof *added + size);
    if (!added)
        return NULL;
    memcpy(added + 1, text, size);
    added->next = LP_LOAD(&values);
    while (!LP_REPLACE(&values, &added->next, added))
        continue;
    return (const char *)(added + 1);
}

/* The C library's own copy is in the user's code page, which cannot hold every path. */
const char *lp_os_environment(const char *name) {
    LP_KEEP_ERRORS;
    wchar_t wide_name[64];
    DWORD units = lp_windows_widen(name, wide_name, ARRAYSIZE(wide_name))
                      ? GetEnvironmentVariableW(wide_name, NULL, 0)
                      : 0;
    size_t capacity = 3 * (size_t)units;
    wchar_t *wide = units > 1
                        ? (wchar_t *)HeapAlloc(GetProcessHeap(), 0, units * sizeof *wide + capacity)
                        : NULL;
    if (!wide)
        return NULL;
    char *text = (char *)(wide + units);
    DWORD got = GetEnvironmentVariableW(wide_name, wide, units);
    const char *value = got && got < units && lp_windows_narrow(wide, text, capacity)
                            ? keep_environment_value(text)
                            : NULL;
    HeapFree(GetProcessHeap(), 0, wide);
    return value;
}

void lp_os_set_environment(const char *name, const char *value) {
    LP_KEEP_ERRORS;
    wchar_t wide_name[64], wide_value[LP_PATH_SIZE + 64];
    if (lp_windows_widen(name, wide_name, ARRAYSIZE(wide_name)) &&
        lp_windows_widen(value, wide_value, ARRAYSIZE(wide_value)))
        SetEnvironmentVariableW(wide_name, wide_value);
}

/* A console shows UTF-16 whatever its code page. A program with windows has no standard error, and
 * its developer reads the debugger's. */
void lp_os_write_error(const char *line) {
    LP_KEEP_ERRORS;
    wchar_t wide[LP_LINE_SIZE];
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    DWORD written;
    int units = MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, ARRAYSIZE(wide));
    if (units > 0 && !WriteConsoleW(stream, wide, (DWORD)units - 1, &written, NULL) &&
        !WriteFile(stream, line, (DWORD)strlen(line), &written, NULL))
        OutputDebugStringW(wide);
}
