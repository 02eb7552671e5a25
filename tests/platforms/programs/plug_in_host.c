/* Knows nothing of Lapse. It loads the plug-in twice, and unloads it once. */
#include <windows.h>

int main(void) {
    HMODULE plug_in = LoadLibraryA("libplug_in.dll");
    if (!plug_in || !FreeLibrary(plug_in) || GetModuleHandleA("libplug_in.dll"))
        return 1;
    Sleep(50);
    return !LoadLibraryA("libplug_in.dll");
}
