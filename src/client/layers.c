/* The note by which a layer finds this client; lapse/layer.h says why. */
#include "client.h"

#ifdef __ELF__

#define LP_SPELL_NOTE_TYPE(type) #type
#define LP_NOTE_TYPE(type) LP_SPELL_NOTE_TYPE(type)

__attribute__((used)) const lapse_client lp_client_for_layers = {
    sizeof(lapse_client), lapse_site_define,  lapse_begin,         lapse_end,
    lapse_discard,        lapse_zone_text,    lapse_zone_value,    lapse_now,
    lapse_zone_at,        lapse_thread_name,  lapse_flow_begin,    lapse_flow_end,
    lapse_warn,           lapse_set_rank,     lapse_clock_reading, lapse_suspend,
    lapse_resume,         lapse_is_recording, lapse_flush};

/* clang-format off */
__asm__(".pushsection .note.lapse, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 4, " LP_NOTE_TYPE(LAPSE_NOTE_CLIENT) "\n"
        ".asciz \"" LAPSE_NOTE_OWNER "\"\n"
        ".balign 4\n"
        ".long lp_client_for_layers - .\n"
        ".popsection");
/* clang-format on */

#endif
