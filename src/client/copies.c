/* How others find this copy of the client: layers, for which lapse/layer.h says why, and other
 * copies.
 *
 * Each plug-in that links the static library holds a copy. The first to start owns the pool, the
 * drain and the hooks. The others write to that pool with their own code, and pass on only what
 * needs the state of the process; so they may be unloaded at any time. */
#include "client.h"

#ifdef __ELF__
#define LP_HIDDEN __attribute__((visibility("hidden")))
#else
#define LP_HIDDEN
#endif

static const lp_client_copy own_copy = {LP_POOL_VERSION,
                                        lp_has_own_pool,
                                        lp_client_pool,
                                        lp_client_start_up,
                                        lp_os_stay_loaded,
                                        lp_commit,
                                        lp_own_thread,
                                        lp_thread_in_slot,
                                        lp_prepare_to_record,
                                        lp_prepare_for_crash,
                                        lp_cover_new_crash_handlers,
                                        lp_drain_host,
                                        lp_wait_for_drain,
                                        lp_ask_drain,
                                        lp_define_parameter,
                                        lp_start_agent_if_asked};

LAPSE_C_LINKAGE LP_HIDDEN const lapse_client lp_client_for_layers;
LP_KEPT const lapse_client lp_client_for_layers = {
    sizeof(lapse_client), lapse_site_define,  lapse_begin,         lapse_end,
    lapse_discard,        lapse_zone_text,    lapse_zone_value,    lapse_now,
    lapse_zone_at,        lapse_thread_name,  lapse_flow_begin,    lapse_flow_end,
    lapse_warn,           lapse_set_rank,     lapse_clock_reading, lapse_suspend,
    lapse_resume,         lapse_is_recording, lapse_flush,         &own_copy};

static const lp_client_copy *first_copy;

/* Null if it is of another version. */
static const lp_client_copy *copy_like_this(const lapse_client *client) {
    const lp_client_copy *copy =
        client->size >= sizeof *client ? (const lp_client_copy *)client->detail : NULL;
    return copy && copy->version == own_copy.version ? copy : NULL;
}

static bool is_first_copy(const lapse_client *client) {
    return copy_like_this(client) && copy_like_this(client)->has_own_pool();
}

static bool is_of_other_version(const lapse_client *client) {
    return !copy_like_this(client);
}

bool lp_join_first_copy(void) {
    const lapse_client *first = lp_os_find_client(&lp_client_for_layers, is_first_copy);
    if (first)
        LP_RELEASE(&first_copy, copy_like_this(first)); /* pairs with the acquire below */
    else if (lp_os_find_client(&lp_client_for_layers, is_of_other_version))
        lp_os_say("this process holds two versions of Lapse's client, which cannot work together; "
                  "each is recorded as a process of its own");
    return first != NULL;
}

const lp_client_copy *lp_first_copy(void) {
    return LP_ACQUIRE(&first_copy);
}

#ifdef __ELF__

#define LP_SPELL_NOTE_TYPE(type) #type
#define LP_NOTE_TYPE(type) LP_SPELL_NOTE_TYPE(type)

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
