/* Exits with 0 if dlsym answers as in a program with no OpenGL and nothing preloaded. */
#include <dlfcn.h>
#include <stdlib.h>

int main(void) {
    return dlsym(RTLD_DEFAULT, "eglSwapBuffers") || !dlerror() ||
           dlsym(RTLD_NEXT, "InitializeInjectionNvtx2") !=
               dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2") ||
           dlsym(RTLD_DEFAULT, "abort") != (void *)abort;
}
