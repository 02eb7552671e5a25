/* For a compiler that is like MSVC, as C and as C++. */
#include <lapse/live.h>

#if defined(__GNUC__) || defined(__clang__) || !defined(LAPSE_DETAIL_HAS_INLINE_PATH)
#error "this is to be compiled as MSVC would"
#endif

static __forceinline void announce(int frame) {
    if (frame == 0)
        LAPSE_MESSAGE_STACK("first", 3);
}

static __declspec(noinline) void play(int frame) {
#ifdef __cplusplus
    LAPSE_ZONE("scoped");
#endif
    LAPSE_BEGIN(z, "read");
    announce(frame);
    LAPSE_PLOT("frame", frame);
    LAPSE_NEXT(z, "parse");
    LAPSE_END(z);
}

static DWORD WINAPI flood(void *unused) {
    (void)unused;
    for (int i = 0; i < 500000; i++) {
        SetLastError(1234);
        LAPSE_BEGIN(z, "flood");
        LAPSE_END(z);
        if (GetLastError() != 1234)
            ExitProcess(1);
    }
    return 0;
}

int main(int count, char **arguments) {
    (void)arguments;
    const HANDLE threads[] = {CreateThread(NULL, 0, flood, NULL, 0, NULL),
                              CreateThread(NULL, 0, flood, NULL, 0, NULL)};
    for (int frame = 0; frame < 3; frame++)
        play(frame);
    WaitForMultipleObjects(2, threads, TRUE, INFINITE);
    if (count > 1)
        *(volatile char *)(uintptr_t)count = 0;
    return 0;
}
