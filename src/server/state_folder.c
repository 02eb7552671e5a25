#include "server/state_folder.h"

#include "os/tools/files.h"

#include <stdlib.h>

bool lp_put_state_folder(lp_buffer *path) {
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && *state == '/')
        lp_put_format(path, "%s/lapse/", state);
    else if (home && *home == '/')
        lp_put_format(path, "%s/.local/state/lapse/", home);
    else
        return false;
    return true;
}

void lp_make_folders_of(lp_buffer *path) {
    char *chars = (char *)lp_buffer_chars(path);
    for (char *slash = chars; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        lp_os_make_private_folder(chars);
        *slash = '/';
    }
}
