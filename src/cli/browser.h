/* Opening an address in the user's web browser. */
#ifndef LAPSE_CLI_BROWSER_H
#define LAPSE_CLI_BROWSER_H

#include <stdbool.h>

/* Returns at once; false if there is no display, or no program to open addresses with. */
bool lp_open_browser(const char *url);

#endif
