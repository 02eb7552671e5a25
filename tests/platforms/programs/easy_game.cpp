// A program that is written for easy_profiler.
#include <easy/arbitrary_value.h>
#include <easy/profiler.h>

#include <windows.h>

static DWORD WINAPI work(void *) {
    EASY_THREAD("Worker");
    EASY_BLOCK("job");
    return 0;
}

int main() {
    EASY_PROFILER_ENABLE;
    for (int frame = 0; frame < 3; frame++) {
        EASY_BLOCK("frame");
        EASY_VALUE("number", frame);
    }
    WaitForSingleObject(CreateThread(nullptr, 0, work, nullptr, 0, nullptr), INFINITE);
    return profiler::dumpBlocksToFile("dump.prof") == 0;
}
