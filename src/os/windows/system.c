/* Clocks, memory and facts about the machine, on Windows. */
#include "../counter.h"
#include "windows.h"

#include <string.h>

lp_any_function *lp_windows_function(const wchar_t *library, const char *name) {
    LP_KEEP_ERRORS;
    HMODULE module = GetModuleHandleW(library);
    return module ? (lp_any_function *)GetProcAddress(module, name) : NULL;
}

lp_any_function *lp_windows_cached_function(lp_any_function **known, const wchar_t *library,
                                            const char *name) {
    if (!LP_PEEK(known))
        LP_POKE(known, lp_windows_function(library, name));
    return LP_PEEK(known);
}

int64_t lp_os_monotonic_ns(void) {
    LARGE_INTEGER ticks, a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&a_second);
    return ticks.QuadPart / a_second.QuadPart * LP_SECOND +
           ticks.QuadPart % a_second.QuadPart * LP_SECOND / a_second.QuadPart;
}

int64_t lp_os_unix_ns(void) {
    const int64_t steps_from_1601_to_1970 = 116444736000000000, ns_a_step = 100;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime) - steps_from_1601_to_1970) *
           ns_a_step;
}

/* Windows bases its own clock on a counter that says it is invariant, and so keeps those of the
 * cores together. */
bool lp_os_counter_is_trustworthy(void) {
    return lp_counter_is_invariant();
}

static int allocate_mapping(lp_os_mapping *mapping, size_t size, DWORD how) {
    LP_KEEP_ERRORS;
    mapping->base = VirtualAlloc(NULL, size, how, PAGE_READWRITE);
    mapping->size = size;
    mapping->handle = -1;
    return mapping->base ? 0 : ENOMEM;
}

/* No recorder runs here, so there is nobody to share with. */
int lp_os_map(lp_os_mapping *mapping, size_t size, bool shareable) {
    (void)shareable;
    return allocate_mapping(mapping, size, MEM_RESERVE | MEM_COMMIT);
}

void *lp_os_map_wiped_on_fork(size_t size) {
    lp_os_mapping mapping;
    return lp_os_map(&mapping, size, false) ? NULL : mapping.base;
}

int lp_os_reserve(lp_os_mapping *mapping, lp_os_part *parts, size_t count, bool shareable) {
    (void)shareable;
    int error =
        allocate_mapping(mapping, parts[count - 1].start + parts[count - 1].most, MEM_RESERVE);
    for (size_t i = 0; i < count && !error; i++)
        if ((error = lp_os_extend(mapping, &parts[i], parts[i].size)) != 0)
            lp_os_unmap(mapping);
    return error;
}

int lp_os_extend(const lp_os_mapping *mapping, lp_os_part *part, size_t size) {
    LP_KEEP_ERRORS;
    if (!VirtualAlloc((char *)mapping->base + part->start, size, MEM_COMMIT, PAGE_READWRITE))
        return ENOMEM;
    LP_EXCHANGE(&part->size, size);
    return 0;
}

void lp_os_unmap(lp_os_mapping *mapping) {
    LP_KEEP_ERRORS;
    VirtualFree(mapping->base, 0, MEM_RELEASE);
}

typedef BOOL WINAPI lp_wait_on_address(volatile void *, void *, SIZE_T, DWORD);
typedef void WINAPI lp_wake_by_address(void *);

/* These two share a table with other threads, one of which may have been ended inside it. */
void lp_os_wait(uint32_t *word, uint32_t expected, int64_t timeout_ns) {
    static lp_any_function *known;
    LP_KEEP_ERRORS;
    DWORD timeout_ms = (DWORD)((timeout_ns + LP_MILLISECOND - 1) / LP_MILLISECOND);
    lp_wait_on_address *wait = (lp_wait_on_address *)lp_windows_cached_function(
        &known, L"kernelbase.dll", "WaitOnAddress");
    if (wait && !lp_os_has_ended_other_threads())
        wait(word, &expected, sizeof expected, timeout_ms);
    else
        Sleep(1);
}

void lp_os_wake(uint32_t *word) {
    static lp_any_function *known;
    lp_wake_by_address *wake = (lp_wake_by_address *)lp_windows_cached_function(
        &known, L"kernelbase.dll", "WakeByAddressAll");
    if (wake && !lp_os_has_ended_other_threads())
        wake(word);
}

/* Windows interrupts no thread to run the program's code on it. */
void lp_os_block_interruptions(lp_os_interruptions *saved) {
    saved->cancel_state = 0;
}

void lp_os_restore_interruptions(const lp_os_interruptions *saved) {
    (void)saved;
}

/* It tells recordings apart, and is no secret. The system's generator would load a DLL. */
uint64_t lp_os_random(void) {
    return ((uint64_t)lp_os_unix_ns() ^ lp_read_counter() << 32) * 0x9e3779b97f4a7c15u +
           lp_os_process_id();
}

static void read_processor_name(char *name, size_t capacity) {
    const unsigned first_leaf = 0x80000002;
    lp_x86_leaf brand[4] = {{0, 0, 0, 0}}; /* the last one ends the text */
    for (unsigned part = 0; part < 3; part++)
        brand[part] = lp_x86_cpuid(first_leaf + part);
    const char *start = (const char *)brand + strspn((const char *)brand, " ");
    size_t size = strlen(start);
    while (size && start[size - 1] == ' ')
        size--;
    memcpy(name, start, size < capacity ? size : capacity - 1);
}

void lp_os_gather_facts(lp_os_facts *facts) {
    LP_KEEP_ERRORS;
    wchar_t wide[LP_PATH_SIZE];
    DWORD units = ARRAYSIZE(wide);
    memset(facts, 0, sizeof *facts);
    if (GetModuleFileNameW(NULL, wide, units))
        lp_windows_narrow_path(wide, facts->executable, sizeof facts->executable);
    lp_windows_narrow(GetCommandLineW(), facts->command_line, sizeof facts->command_line);
    if (GetComputerNameExW(ComputerNameDnsHostname, wide, &units))
        lp_windows_narrow(wide, facts->host, sizeof facts->host);
    read_processor_name(facts->processor, sizeof facts->processor);
}
