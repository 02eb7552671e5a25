/* system.h, on Windows. */
#include "system.h"

#include <lapse/lapse.h>

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

static SRWLOCK locks[] = {SRWLOCK_INIT, SRWLOCK_INIT};
static DWORD first_thread;
static void (*at_thread_end)(void);

void lapse_easy_lock(easy_lock lock) {
    AcquireSRWLockExclusive(&locks[lock]);
}
void lapse_easy_unlock(easy_lock lock) {
    ReleaseSRWLockExclusive(&locks[lock]);
}

void lapse_easy_call_in_forked_child(void (*call)(void)) {
    (void)call;
}

static void NTAPI on_loader_event(void *module, DWORD event, void *unused) {
    (void)module, (void)unused;
    void (*call)(void) = LP_PEEK(&at_thread_end);
    if (event == DLL_PROCESS_ATTACH)
        first_thread = GetCurrentThreadId();
    if (event == DLL_THREAD_DETACH && call)
        call();
}

/* The linker sorts these by name, which puts ours ahead of the one that frees gcc's thread-local
 * variables. */
LP_IN_SECTION(".CRT$XLB", PIMAGE_TLS_CALLBACK, lapse_easy_loader_callback) = on_loader_event;

uint32_t lapse_easy_process_id(void) {
    return GetCurrentProcessId();
}

bool lapse_easy_is_first_thread(void) {
    return GetCurrentThreadId() == first_thread;
}

/* The loader tells of every thread, so `call` runs on the others too. */
void lapse_easy_call_at_thread_end(void (*call)(void)) {
    LP_POKE(&at_thread_end, call);
}

int lapse_easy_start_spool(int *spool, char *folder, size_t capacity) {
    wchar_t wide_folder[MAX_PATH + 1] = L"", wide_path[MAX_PATH];
    char path[3 * MAX_PATH];
    GetTempPathW(ARRAYSIZE(wide_folder), wide_folder);
    WideCharToMultiByte(CP_UTF8, 0, wide_folder, -1, folder, (int)capacity, NULL, NULL);
    if (!GetTempFileNameW(wide_folder, L"lap", 0, wide_path))
        return GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
    WideCharToMultiByte(CP_UTF8, 0, wide_path, -1, path, sizeof path, NULL, NULL);
    int made = _wopen(wide_path, _O_RDONLY | _O_BINARY | _O_NOINHERIT | _O_TEMPORARY);
    int error = made < 0 ? errno : lapse_start(path, 0);
    if (!error)
        *spool = made;
    else if (made >= 0)
        _close(made);
    return error;
}

int lapse_easy_read_spool(int spool, void *bytes, int size, int64_t at) {
    return _lseeki64(spool, at, SEEK_SET) < 0 ? -1 : _read(spool, bytes, (unsigned)size);
}

void lapse_easy_close_spool(int spool) {
    _close(spool);
}

/* The path is in the program's code page, as for easy_profiler. */
FILE *lapse_easy_create_file(const char *path) {
    return fopen(path, "wbN");
}

int lapse_easy_open_trusted_file(const char *path, FILE **file) {
    *file = fopen(path, "rbN");
    return *file ? 0 : errno;
}
