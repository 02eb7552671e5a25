/* For zones that have no token. */
#ifndef LAPSE_CLIENT_ZONES_H
#define LAPSE_CLIENT_ZONES_H

#include "client.h"

/* Whether the site's status lets it record, inside the thread's open zones and others for which
 * `*suppresses` says whether they suppress. That then also takes in this one. */
bool lp_admit_nested_zone(lp_thread *thread, lapse_id site, bool *suppresses);
/* For an entry whose argument is a site: sets its flags, and with any, adds two fields. */
void lp_add_limits_to_entry(lp_thread *thread, lp_entry *entry);

#endif
