/* Opening the viewer in the user's web browser, without showing its token to other users.
 *
 * They can read any command line, and a sandboxed browser cannot read a private file. So the
 * browser is given the server's ticket, which is of no use to them. */
#ifndef LAPSE_CLI_VIEW_BROWSER_H
#define LAPSE_CLI_VIEW_BROWSER_H

#include "server/http.h"

/* Returns at once; false if there is no display, or no program to open addresses with. */
bool lp_open_browser(const lp_http *http);

#endif
