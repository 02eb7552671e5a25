/* Threads, and hearing of the ends of threads and of the process, on Windows.
 *
 * The client may be part of the executable or of any DLL, so it has no DllMain; the loader calls a
 * TLS callback in either. An exit goes: the C runtime's handlers for the process, which include the
 * executable's destructors; the end of all other threads; each DLL's destructors, users first. */
#include "../sampling.h"
#include "windows.h"

#include <stdio.h>
#include <stdlib.h>
#include <tlhelp32.h>

LAPSE_C_LINKAGE IMAGE_DOS_HEADER __ImageBase; /* the linker's name for this module's start */

static lp_os_hooks installed_hooks;
static uint32_t main_thread_has_ended;
static HANDLE first_own_thread; /* the drain's */

uint32_t lp_os_process_id(void) {
    return GetCurrentProcessId();
}
uint32_t lp_os_thread_id(void) {
    return GetCurrentThreadId();
}

static bool ask_about_thread(HANDLE thread, int question, void *answer, ULONG size) {
    typedef LONG WINAPI query_thread(HANDLE, int, void *, ULONG, ULONG *);
    static lp_any_function *known;
    query_thread *query = (query_thread *)lp_windows_cached_function(&known, L"ntdll.dll",
                                                                     "NtQueryInformationThread");
    return query && query(thread, question, answer, size, NULL) == 0;
}

/* GetThreadDescription asks the same, but takes the answer from the program's heap. */
void lp_os_name_of(uint32_t thread, char *name, size_t capacity) {
    LP_KEEP_ERRORS;
    const int name_class = 38;
    struct {
        USHORT size, room;
        wchar_t *text;
        wchar_t units[256];
    } answer;
    memset(&answer, 0, sizeof answer);
    name[0] = '\0';
    HANDLE handle = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, thread);
    if (!handle)
        return;
    if (GetProcessIdOfThread(handle) == GetCurrentProcessId() &&
        ask_about_thread(handle, name_class, &answer, sizeof answer - sizeof(wchar_t)) &&
        answer.size)
        lp_windows_narrow(answer.text, name, capacity);
    CloseHandle(handle);
}

/* The main thread is the one that started at the executable's entry point. */
bool lp_os_is_main_thread(void) {
    LP_KEEP_ERRORS;
    const int start_address_class = 9;
    const char *start = NULL, *image = (const char *)GetModuleHandleW(NULL);
    return ask_about_thread(GetCurrentThread(), start_address_class, &start, sizeof start) &&
           start == image + lp_windows_headers(image)->OptionalHeader.AddressOfEntryPoint;
}

/* Its id may have gone to a thread of another process. */
bool lp_os_thread_has_ended(uint32_t thread_id) {
    LP_KEEP_ERRORS;
    HANDLE thread = OpenThread(SYNCHRONIZE | THREAD_QUERY_LIMITED_INFORMATION, FALSE, thread_id);
    if (!thread)
        return true;
    bool has_ended = WaitForSingleObject(thread, 0) == WAIT_OBJECT_0 ||
                     GetProcessIdOfThread(thread) != GetCurrentProcessId();
    CloseHandle(thread);
    return has_ended;
}

bool lp_os_only_threads_left(unsigned count) {
    LP_KEEP_ERRORS;
    HANDLE all = LP_PEEK(&main_thread_has_ended) ? CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)
                                                 : INVALID_HANDLE_VALUE;
    if (all == INVALID_HANDLE_VALUE)
        return false;
    THREADENTRY32 thread;
    thread.dwSize = sizeof thread;
    unsigned ours = 0;
    for (BOOL is_found = Thread32First(all, &thread); is_found;
         is_found = Thread32Next(all, &thread))
        ours += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(all);
    return ours <= count;
}

bool lp_os_has_ended_other_threads(void) {
    typedef BOOLEAN WINAPI shutdown_in_progress(void);
    static lp_any_function *known;
    shutdown_in_progress *is_so = (shutdown_in_progress *)lp_windows_cached_function(
        &known, L"ntdll.dll", "RtlDllShutdownInProgress");
    return is_so && is_so();
}

/* A new thread first needs the loader's lock. No call tells whether that is taken, but the
 * process's environment block points to it. */
bool lp_os_threads_can_start(void) {
    const size_t process_block_at = 0x60, loader_lock_at = 0x110;
    const char *process =
        *(const char *const *)((const char *)lp_windows_thread_block() + process_block_at);
    const CRITICAL_SECTION *lock = *(const CRITICAL_SECTION *const *)(process + loader_lock_at);
    return !LP_PEEK(&lock->OwningThread) && !lp_os_has_ended_other_threads();
}

/* Once a hook has told the drain's thread to end. Wine may crash if the exit kills a thread that is
 * still starting or ending. */
static void await_own_thread(void) {
    const DWORD patience_ms = 5000;
    if (LP_LOAD(&first_own_thread) && lp_os_threads_can_start())
        WaitForSingleObject(first_own_thread, patience_ms);
}

static void on_runtime_exit(void) {
    installed_hooks.threads_will_end();
    await_own_thread();
}

static void on_module_exit(void) {
    installed_hooks.process_ends();
    await_own_thread();
}

static bool is_in_a_dll(void) {
    return (void *)&__ImageBase != (void *)GetModuleHandleW(NULL);
}

/* In a DLL, atexit means the DLL's own end. The process's list is in the runtime's DLL. */
static void hear_of_runtime_exit(bool is_universal) {
    typedef int register_at_exit(void (*)(void));
    lp_any_function *add = is_universal ? lp_windows_function(L"ucrtbase.dll", "_crt_atexit")
                                        : lp_windows_function(L"msvcrt.dll", "atexit");
    if (add && is_in_a_dll())
        ((register_at_exit *)add)(on_runtime_exit);
}

#ifdef _UCRT
#define LP_RUNTIME_IS_UNIVERSAL true
#else
#define LP_RUNTIME_IS_UNIVERSAL false
#endif

typedef struct lp_thread_start {
    void (*run)(void *argument);
    void *argument;
} lp_thread_start;

static DWORD WINAPI run_started_thread(void *allocated) {
    typedef HRESULT WINAPI describe_thread(HANDLE, const wchar_t *);
    static uint32_t has_run;
    lp_thread_start *start = (lp_thread_start *)allocated;
    if (installed_hooks.own_thread_starts)
        installed_hooks.own_thread_starts();
    /* The executable may use the other runtime, which is only now sure to be ready. */
    if (installed_hooks.threads_will_end && !LP_EXCHANGE(&has_run, 1))
        hear_of_runtime_exit(!LP_RUNTIME_IS_UNIVERSAL);
    lp_any_function *describe = lp_windows_function(L"kernelbase.dll", "SetThreadDescription");
    if (describe)
        ((describe_thread *)describe)(GetCurrentThread(), L"lapse");
    start->run(start->argument);
    free(start);
    return 0;
}

int lp_os_start_thread(void (*run)(void *argument), void *argument, bool runs_programs_code) {
    LP_KEEP_ERRORS;
    /* The executable's own choice may be too small. */
    const size_t stack_size = (size_t)(runs_programs_code ? 8 : 1) << 20;
    lp_thread_start *start = (lp_thread_start *)malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    start->run = run;
    start->argument = argument;
    HANDLE thread = CreateThread(NULL, stack_size, run_started_thread, start,
                                 STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) {
        free(start);
        return EAGAIN;
    }
    HANDLE none = NULL;
    if (runs_programs_code || !LP_REPLACE(&first_own_thread, &none, thread))
        CloseHandle(thread);
    return 0;
}

/* An executable that calls ExitProcess skips its exit handlers, and hears of the end only here. A
 * DLL hears of it here before its destructors. */
static void NTAPI on_loader_event(void *module, DWORD event, void *unused) {
    (void)module, (void)unused;
    /* Pairs with the release in lp_os_install_hooks. */
    void (*thread_ends)(void) = LP_ACQUIRE(&installed_hooks.thread_ends);
    if (thread_ends && event == DLL_THREAD_DETACH) {
        thread_ends();
        if (lp_os_is_main_thread())
            LP_POKE(&main_thread_has_ended, 1);
    }
    if (thread_ends && event == DLL_PROCESS_DETACH && !is_in_a_dll())
        installed_hooks.process_ends();
}

/* The linker sorts these by name, which puts ours behind the destructors of thread-local objects.
 */
LP_IN_SECTION(".CRT$XLY", PIMAGE_TLS_CALLBACK, lp_loader_callback) = on_loader_event;

/* The loader tells of every thread. */
void lp_os_watch_thread(void) {}

/* lp_os_install_hooks has seen to it, since the runtime cannot forget an exit handler. */
void lp_os_stay_loaded(void) {}

/* The first copy leaves its address in a section that is named after the process. The loader's lock
 * keeps two from starting at once. */
const struct lapse_client *lp_os_find_client(const struct lapse_client *own,
                                             bool (*is_wanted)(const struct lapse_client *)) {
    LP_KEEP_ERRORS;
    const size_t size = sizeof(const struct lapse_client *);
    char name[32];
    snprintf(name, sizeof name, "Local\\lapse-client-%lu", GetCurrentProcessId());
    HANDLE section = CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, size, name);
    bool is_first = GetLastError() != ERROR_ALREADY_EXISTS;
    const struct lapse_client **place =
        section ? (const struct lapse_client **)MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size)
                : NULL;
    if (!place)
        return NULL;
    if (is_first)
        *place = own;
    const struct lapse_client *first = *place;
    UnmapViewOfFile(place);
    if (!is_first)
        CloseHandle(section);
    return first && is_wanted(first) ? first : NULL;
}

/* Hooks and threads point into this code, so it must outlive a FreeLibrary. Registered first, the
 * exit handler runs last of the module's. */
void lp_os_install_hooks(const lp_os_hooks *hooks) {
    LP_KEEP_ERRORS;
    HMODULE module;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)(void *)&__ImageBase, &module);
    installed_hooks.process_ends = hooks->process_ends;
    installed_hooks.own_thread_starts = hooks->own_thread_starts;
    installed_hooks.threads_will_end = hooks->threads_will_end;
    LP_RELEASE(&installed_hooks.thread_ends, hooks->thread_ends);
    atexit(on_module_exit);
    hear_of_runtime_exit(LP_RUNTIME_IS_UNIVERSAL);
}
