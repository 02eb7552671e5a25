// A program that is written for Tracy, and uses tracy_engine.cpp. With an argument, it waits for a
// viewer first.
#include <tracy/Tracy.hpp>

#include <windows.h>

void step_engine();

static DWORD WINAPI work(void *) {
    tracy::SetThreadName("Wörker");
    ZoneScopedN("job");
    step_engine();
    return 0;
}

int main(int count, char **) {
    while (count > 1 && !TracyIsConnected)
        Sleep(1);
    for (int frame = 0; frame < 3; frame++) {
        ZoneScopedN("frame");
        ZoneTextF("%zu of %lld", sizeof(int), 3LL);
        step_engine();
        FrameMark;
    }
    return static_cast<int>(
        WaitForSingleObject(CreateThread(nullptr, 0, work, nullptr, 0, nullptr), INFINITE));
}
