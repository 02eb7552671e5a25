#include "server/run_trace.h"

#include "common/error.h"
#include "convert/trace_output.h"
#include "os/tools/files.h"
#include "os/tools/temporary.h"
#include "store/store.h"

#include <errno.h>

/* Returns 0 or an errno value. */
static int write_empty_trace(int *descriptor) {
    FILE *file = lp_temporary_file();
    if (!file)
        return errno;
    lp_trace_output output;
    int cause =
        lp_trace_output_open(&output, file, 0) ? lp_trace_output_close(&output, true) : ENOMEM;
    if (!cause && (fflush(file) != 0 || (*descriptor = lp_os_duplicate(fileno(file))) < 0))
        cause = errno;
    (void)fclose(file);
    return cause;
}

lapse_trace *lp_open_run_trace(int file, lapse_error *error) {
    int cause = file < 0 ? write_empty_trace(&file) : 0;
    if (!cause)
        return lp_store_open_descriptor(file, "the live trace", LP_OPEN_LAZILY, error);
    lp_set_error(error, "cannot write a temporary file in %s: %s; TMPDIR chooses another folder",
                 lp_temporary_folder(), strerror(cause));
    return NULL;
}
