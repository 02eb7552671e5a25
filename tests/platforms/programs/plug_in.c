/* A DLL that asks the most of the client where the loader allows the least: inside DllMain. */
#include <lapse/live.h>

#include <stdio.h>
#include <windows.h>

static void flood(void) {
    for (int i = 0; i < 50000; i++) {
        LAPSE_ZONE("in DllMain");
    }
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD event, void *is_exiting) {
    (void)module, (void)is_exiting;
    if (event == DLL_PROCESS_ATTACH) {
        int started = lapse_start("started.lapse", LAPSE_OVERWRITE);
        flood();
        printf("%d %d ", started, lapse_snapshot("loaded.lapse"));
    }
    if (event == DLL_PROCESS_DETACH) {
        flood();
        printf("%d ", lapse_stop());
        fflush(stdout);
    }
    return TRUE;
}
