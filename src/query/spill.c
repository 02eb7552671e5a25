#include "query/spill.h"

#include "os/tools/files.h"

#define RECENT_BYTES (64 << 10)

bool lp_spill_settle(lp_spill *spill) {
    lp_buffer *recent = &spill->recent;
    if (recent->failed || recent->size < RECENT_BYTES || !spill->make_file)
        return !recent->failed;
    if (!spill->file)
        spill->file = spill->make_file();
    if (spill->file &&
        lp_os_write_at(fileno(spill->file), recent->bytes, recent->size, spill->file_size)) {
        spill->file_size += recent->size;
        lp_buffer_clear(recent);
    } else {
        spill->make_file = NULL;
    }
    return true;
}

bool lp_spill_read(const lp_spill *spill, uint64_t offset, void *bytes, size_t size) {
    size_t filed = offset < spill->file_size ? (size_t)LP_MIN(size, spill->file_size - offset) : 0;
    if (size > filed)
        memcpy((char *)bytes + filed, spill->recent.bytes + (offset + filed - spill->file_size),
               size - filed);
    return !filed || lp_os_read_at(fileno(spill->file), bytes, filed, offset) == (int64_t)filed;
}

void lp_spill_rewind(lp_spill *spill, uint64_t offset) {
    lp_buffer_clear(&spill->recent);
    spill->file_size = LP_MIN(spill->file_size, offset);
    spill->recent.size = offset - spill->file_size;
}

void lp_spill_free(lp_spill *spill) {
    if (spill->file)
        (void)fclose(spill->file);
    lp_buffer_free(&spill->recent);
}
