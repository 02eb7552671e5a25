/* What a plug-in with the first release's client shows of itself. */
#include <lapse/layer.h>

__attribute__((used, visibility("hidden")))
const lapse_client old_client = {.size = offsetof(lapse_client, detail)};

__asm__(".pushsection .note.lapse, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 4, 1\n"
        ".asciz \"Lapse\"\n"
        ".balign 4\n"
        ".long old_client - .\n"
        ".popsection");
