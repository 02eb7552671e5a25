/* The programs of ../windows_test.c. */
#include <winsock2.h>

#include <windows.h>

#include "client/scenario.h"

#include <lapse/live.h>

void in_library(void);

static bool is_asked(const char *word) {
    return strcmp(program_argument, word) == 0;
}

PROGRAM(one_zone) {
    LAPSE_ZONE("only");
}

PROGRAM(path_in_a_code_page) {
    REQUIRE(lapse_start("caf\xe9.lapse", 0) == EILSEQ);
}

static void use_library(int index) {
    (void)index;
    LAPSE_ZONE("caller");
    in_library();
}

PROGRAM(modules) {
    use_library(0);
    run_on_threads(3, use_library);
}

static int64_t system_ns(void) {
    LARGE_INTEGER ticks, a_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&a_second);
    return (int64_t)((double)ticks.QuadPart * 1e9 / (double)a_second.QuadPart);
}

PROGRAM(naps) {
    int64_t before = system_ns();
    LAPSE_BEGIN(z, "nap");
    int64_t inside = system_ns();
    Sleep(100);
    lapse_zone_value(z, system_ns() - inside);
    LAPSE_END(z);
    LAPSE_PLOT("outside", system_ns() - before);
}

PROGRAM(floods) {
    for (int i = 0; i < 300000; i++) {
        SetLastError(1234);
        errno = EDOM;
        { LAPSE_ZONE("flood"); }
        REQUIRE(GetLastError() == 1234 && errno == EDOM);
    }
}

static size_t size_of_pool(DWORD state) {
    const char *pool = (const char *)lapse_detail_self->pool;
    MEMORY_BASIC_INFORMATION part;
    size_t size = 0;
    for (const char *at = pool; VirtualQuery(at, &part, sizeof part) && part.AllocationBase == pool;
         at += part.RegionSize)
        size += part.State == state ? part.RegionSize : 0;
    return size;
}

static void short_life(int index) {
    (void)index;
    make_zones(1);
}

/* Each round's slots are free again by the next but one. */
PROGRAM(commits) {
    for (int round = 0; round < 30; round++) {
        run_on_threads(10, short_life);
        make_zones(5000);
        lapse_flush();
    }
    printf("%zu %zu", size_of_pool(MEM_COMMIT) >> 20, size_of_pool(MEM_RESERVE) >> 20);
}

PROGRAM(parent) {
    char path[MAX_PATH];
    LAPSE_ZONE("parent");
    GetModuleFileNameA(NULL, path, sizeof path);
    REQUIRE(_spawnl(_P_WAIT, path, "child", "one_zone", NULL) == 0);
}

static DWORD WINAPI outlive_main(void *unused) {
    (void)unused;
    Sleep(20);
    LAPSE_ZONE("last");
    return 0;
}

static DWORD WINAPI stay_busy(void *unused) {
    for (;; Sleep(0)) {
        LAPSE_ZONE("busy");
        if (unused)
            lapse_flush();
    }
    return 0;
}

static void exit_with_7(void) {
    exit(7);
}

PROGRAM(ends) {
    make_zones(1000);
    if (is_asked("main-first")) {
        CreateThread(NULL, 0, outlive_main, NULL, 0, NULL);
        ExitThread(0);
    }
    if (is_asked("exit-on-thread"))
        run_on_thread(exit_with_7);
    REQUIRE(lapse_flush() == 0);
    for (int i = 0; strstr(program_argument, "busy") && i < 2; i++)
        CreateThread(NULL, 0, stay_busy, i ? &i : NULL, 0, NULL);
    Sleep(20);
    if (strstr(program_argument, "ExitProcess"))
        ExitProcess(7);
    if (is_asked("TerminateProcess"))
        TerminateProcess(GetCurrentProcess(), 7);
    exit(7);
}

static LONG WINAPI own_filter(EXCEPTION_POINTERS *exception) {
    (void)exception;
    announce("own filter");
    return EXCEPTION_EXECUTE_HANDLER;
}

static void own_abort_handler(int number) {
    (void)number;
    announce("own handler");
    _exit(9);
}

static int overflow_the_stack(int depth) {
    volatile char frame[256] = {(char)depth};
    return depth < 0 ? 0 : overflow_the_stack(depth + 1) + frame[0];
}

static DWORD WINAPI crash(void *unused) {
    volatile uintptr_t nowhere = 0x1230, zero = (uintptr_t)unused;
    lapse_thread_name("worker");
    LAPSE_ZONE("outer");
    make_zones(3);
    if (is_asked("filtered"))
        SetUnhandledExceptionFilter(own_filter);
    if (is_asked("abort-handled"))
        signal(SIGABRT, own_abort_handler);
    LAPSE_ZONE("inner");
    if (strstr(program_argument, "abort"))
        abort();
    if (is_asked("stack")) {
        /* Windows has this page already. Wine leaves a handler no room without it. */
        DWORD before;
        VirtualProtect((char *)&before - 65536, 1, PAGE_READWRITE | PAGE_GUARD, &before);
        overflow_the_stack(0);
    }
    if (is_asked("division"))
        nowhere /= zero;
    *(volatile int *)nowhere = 1;
    return 0;
}

PROGRAM(crashes) {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    WaitForSingleObject(CreateThread(NULL, 0, crash, NULL, 0, NULL), INFINITE);
}

static LONG WINAPI commit_on_demand(EXCEPTION_POINTERS *exception) {
    void *address = (void *)exception->ExceptionRecord->ExceptionInformation[1];
    return VirtualAlloc(address, 1, MEM_COMMIT, PAGE_READWRITE) ? EXCEPTION_CONTINUE_EXECUTION
                                                                : EXCEPTION_CONTINUE_SEARCH;
}

PROGRAM(handles_its_faults) {
    AddVectoredExceptionHandler(0, commit_on_demand);
    LAPSE_ZONE("lazy");
    *(volatile char *)VirtualAlloc(NULL, 1, MEM_RESERVE, PAGE_READWRITE) = 1;
}

static void on_press(void *context, int64_t value) {
    (void)context, (void)value;
    announce("pressed");
}

PROGRAM(serves) {
    lapse_parameter_define("button", LAPSE_PARAMETER_TRIGGER, 0, on_press, NULL);
    make_zones(10);
    announce("ready");
    await_input();
    make_zones(100000);
}

/* Says hello with no token, as docs/wire-protocol.md has it, and prints the type of the answer. */
PROGRAM(knocks) {
    static const char hello[] = "LapseNet\1\0\1\0\1\2\0\0\0\0";
    struct sockaddr_in name = {.sin_family = AF_INET};
    char answer;
    WSADATA about;
    WSAStartup(MAKEWORD(2, 2), &about);
    name.sin_port = htons((uint16_t)strtol(program_argument, NULL, 10));
    name.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    SOCKET link = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(link, (struct sockaddr *)&name, sizeof name) == 0);
    REQUIRE(send(link, hello, sizeof hello, 0) == sizeof hello);
    for (int i = 0; i < 13; i++)
        REQUIRE(recv(link, &answer, 1, 0) == 1);
    printf("%d", answer);
}
