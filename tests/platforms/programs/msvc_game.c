/* For a compiler that is like MSVC, as C and as C++. It needs no header of the C library. */
#include <lapse/live.h>

#if defined(__GNUC__) || !defined(_MSC_VER)
#error "this is to be compiled as MSVC would"
#endif

LAPSE_C_LINKAGE int play(void) {
    for (int frame = 0; frame < 3; frame++) {
#ifdef __cplusplus
        LAPSE_ZONE("scoped");
#endif
        LAPSE_BEGIN(z, "read");
        LAPSE_PLOT("frame", frame);
        LAPSE_NEXT(z, "parse");
        LAPSE_MESSAGEF("%zu", sizeof(long));
        LAPSE_END(z);
    }
    return 0;
}
