/* The inside of an open trace, shared by the files of the store.
 *
 * A trace is one file or several. Each has its own index, in its own ids and on its own
 * clock (clocks.h); ids are mapped as blocks are unpacked, and times as answers are handed out.
 * Opening and refreshing change everything here. In between it is read-only, apart from what `lock`
 * guards.
 *
 *   open.c         finds the files            load.c      takes a file's blocks into its index
 *   checkpoint.c   skips most of that         metadata.c  takes those that stay in memory
 *   definitions.c  maps ids, also lost ones   stacks.c    keeps stacks and symbols
 *   totals.c       what follows from them     damage.c    says what is missing
 *   streams.c      lists and packs streams
 *   walk.c         descends a stream's trees  fetch.c     reads and unpacks, through cache.c */
#ifndef LAPSE_STORE_TRACE_H
#define LAPSE_STORE_TRACE_H

#include "format/catalog.h"
#include "format/warnings.h"
#include "index/index.h"
#include "os/tools/threads.h"
#include "store/budget.h"
#include "store/cache.h"
#include "store/clocks.h"
#include "store/file.h"
#include "store/stacks.h"
#include "store/store.h"

/* Zones and the families of events that this release knows. */
#define LP_FAMILY_COUNT (LP_LAST_FAMILY + 1)

/* Bytes that are not what was written. The header's type is 0 if nothing is known of them. */
typedef struct lp_damage {
    uint64_t offset, size;
    lp_block_header header;
} lp_damage;

/* The streams of a file that have left its index. */
typedef struct lp_packed_streams {
    lp_buffer records;
    uint64_t counts[LP_FAMILY_COUNT][LP_TOTALLED_TYPES];
    int64_t last_time;    /* of any, if there are records */
    uint64_t last_offset; /* likewise */
    size_t streams_left;  /* in the index, when it was last gone through */
} lp_packed_streams;

typedef struct lp_trace_file {
    lp_file file;
    uint32_t number;
    lp_file_header header;
    bool header_is_damaged;
    lp_file_clock clock;

    uint64_t loaded;      /* the offset up to which blocks have been taken in */
    int64_t marked_until; /* by its latest time mark, or -LP_MAX_TIME */
    bool has_end, says_complete;
    uint64_t end_offset;                  /* of the block that ends it */
    uint64_t event_lods[LP_FAMILY_COUNT]; /* their offsets, or 0 */
    uint64_t damage_end;                  /* where the last damage before `loaded` ends, or 0 */
    lp_damage *damage;                    /* found by loading, and not yet put into words */
    size_t damage_count, damage_capacity;

    lp_index index; /* attached to a stream of zones is an lp_still_open, or nothing */
    lp_packed_streams packed;
    bool streams_have_changed; /* some have come, gone or moved since they were listed */
    lp_id_map ids;
    lp_file_stacks stacks;
    uint64_t metadata_bytes; /* what its definitions and warnings have taken, roughly */
    lp_map warning_counts;   /* lp_warning_key to what this file has added to the trace's count */
} lp_trace_file;

/* The zones that a track's last block leaves open, with the trace's ids. */
typedef struct lp_still_open {
    uint64_t offset; /* of that block */
    lp_open_zones open;
} lp_still_open;

typedef struct lp_track_stream {
    lapse_id track;     /* in the trace's ids */
    uint32_t packed_at; /* among the file's records, if the stream is null */
    lp_trace_file *file;
    lp_stream *stream; /* read it through lp_stream_of */
} lp_track_stream;

typedef struct lp_family {
    lp_track_stream *sources; /* in order of track */
    size_t count, capacity;
    lp_track_stream *unpacked; /* those of them with a stream */
    size_t unpacked_count, unpacked_capacity;
    uint64_t counts[LP_TOTALLED_TYPES];
} lp_family;

struct lapse_trace {
    char *path;
    unsigned flags;
    int folder;     /* where more files may turn up, or -1 */
    bool is_folder; /* as opposed to a file and its companions */
    lp_trace_file **files;
    size_t file_count, files_capacity;
    lp_map file_names; /* their hashes */

    bool out_of_memory;     /* while loading */
    unsigned missing_codec; /* one that a block needs and this build lacks, or 0 */
    int64_t start_time;     /* on the trace's clock; for a file's times see its own `clock` */
    int64_t zero_unix_ns;   /* when the trace's clock read 0 */
    bool is_dated;
    lp_catalog catalog;
    lp_map sites_by_name; /* a hash of the name to how many sites have it */
    lp_trace_stacks stacks;
    lp_family families[LP_FAMILY_COUNT];
    int64_t packed_until; /* no packed stream has anything later */
    /* Reading may find damage while another thread looks at the info, so there are two of those. */
    lapse_trace_info info, info_if_damaged;
    lp_warning_table transient_warnings; /* that a refresh may take back */
    bool has_unread_files;

    lp_cache cache;
    lp_os_mutex lock; /* guards what follows */
    bool is_damaged;
    lp_warning_table warnings;
    struct lp_workspace *idle_workspaces;
};

#define LP_MOST_PACKED_ROOTS 16

typedef struct lp_stream_room {
    lp_stream stream;
    lp_ref roots[LP_MOST_PACKED_ROOTS];
} lp_stream_room;

const lp_stream *lp_unpack_stream(const lp_track_stream *source, lp_stream_room *room);

/* Valid as long as the room. */
static inline const lp_stream *lp_stream_of(const lp_track_stream *source, lp_stream_room *room) {
    return source->stream ? source->stream : lp_unpack_stream(source, room);
}

/* Brings the families up to the files' indexes. */
void lp_list_streams(lapse_trace *trace);
/* Before a leaf is added: brings its stream back into the index if it was packed, and from time to
 * time packs others. */
void lp_prepare_for_leaf(lapse_trace *trace, lp_trace_file *file, const lp_block_header *leaf);

/* The streams of one family on one track, or on all for 0. */
const lp_track_stream *lp_find_sources(const lapse_trace *trace, unsigned family, lapse_id track,
                                       size_t *count);

/* Takes in the file's blocks from `loaded` to its size. */
void lp_load_blocks(lapse_trace *trace, lp_trace_file *file);
/* For a file of which nothing is loaded: moves `loaded` past its last checkpoint, if that and
 * everything it lists are intact. */
void lp_load_checkpoint(lapse_trace *trace, lp_trace_file *file);

/* Brings the families, the open zones, the info and the warnings up to what is loaded. */
void lp_update_totals(lapse_trace *trace);
/* The part of that which new symbols change. */
void lp_count_stacks(lapse_trace *trace);

#endif
