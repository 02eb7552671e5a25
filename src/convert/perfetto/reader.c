/* The bound on what the reader keeps in memory. */
#include "convert/perfetto/reader.h"

#include <errno.h>

#define MOST_KEPT_BYTES ((size_t)256 << 20)

void lp_perfetto_keep(lp_perfetto_reader *reader, size_t bytes) {
    reader->kept_bytes += bytes;
    if (reader->kept_bytes > MOST_KEPT_BYTES)
        lp_importer_fail(reader->importer, "it has too many tracks and interned names to import; "
                                           "the limit is 256 MiB of them");
}

void *lp_perfetto_record(lp_perfetto_reader *reader, lp_records *records, const void *key) {
    const size_t before = records->count;
    void *record = reader->importer->failed ? NULL : lp_records_get(records, key);
    lp_importer_check(reader->importer, record ? 0 : ENOMEM);
    lp_perfetto_keep(reader, (records->count - before) * 2 * records->record_size);
    return record;
}
