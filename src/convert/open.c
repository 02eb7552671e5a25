/* The way in to every trace. A Lapse trace goes straight to the store. Anything else is first
 * converted to a temporary file with no name, which lasts as long as the trace is open. */
#include "common/error.h"
#include "convert/import.h"
#include "os/tools/files.h"
#include "os/tools/temporary.h"
#include "store/store.h"

#include <errno.h>
#include <string.h>

static lapse_trace *open_converted(lp_input_file *source, const char *path, unsigned flags,
                                   lapse_error *error) {
    FILE *file = lp_temporary_file();
    int failure = file ? lp_import(source, NULL, path, file, LP_IMPORT_SORT_MEMORY, error) : errno;
    int fd = failure ? -1 : lp_os_duplicate(fileno(file));
    if (!failure && fd < 0)
        failure = errno;
    if (file)
        (void)fclose(file);
    if (failure > 0)
        lp_set_error(error, "%.500s: " LP_TEMPORARY_FAILURE, path, lp_temporary_folder(),
                     strerror(failure));
    return failure ? NULL : lp_store_open_descriptor(fd, path, flags, error);
}

lapse_trace *lapse_trace_open(const char *path, unsigned flags, lapse_error *error) {
    lapse_error unwanted;
    error = error ? error : &unwanted;
    lp_path_kind kind = lp_os_status_of(LP_HERE, path).kind;
    if (kind == LP_PATH_NOTHING || kind == LP_PATH_FOLDER)
        return lp_store_open(path, flags, error);
    lp_input_file *source = lp_import_open(path, error);
    if (!source)
        return NULL;
    const lapse_text head = lp_input_file_head(source);
    const bool for_store =
        lp_input_file_plain_descriptor(source) >= 0 && lp_store_recognises(head.bytes, head.size);
    lapse_trace *trace =
        for_store ? lp_store_open(path, flags, error) : open_converted(source, path, flags, error);
    lp_input_file_close(source);
    return trace;
}
