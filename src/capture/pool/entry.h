/* Entries: what a thread writes into its buffers and the drain reads. They never leave the pool.
 *
 * The low half of an entry's first word is its tag. With the top bit set the tag is a token and the
 * entry an inline end; below 2^24 it is a site and the entry an inline begin (see hot_path.h).
 * Otherwise:
 *
 *     argument:32 | type:8 | flags:8 | unused:4 | has text:1 | fields:3 | words:8
 *
 * and for the types from LP_ENTRY_TEXT_PART on there follow the time in ticks (0 for a note), the
 * fields, and with text its size and bytes. While such an entry is being written its type is
 * LP_ENTRY_PENDING.
 *
 * Text that is longer than LP_TEXT_PART_BYTES goes ahead in parts, and the entry itself has the
 * whole size and the last part. A signal handler's entries may come in between; since they are
 * complete, the parts form a stack. */
#ifndef LAPSE_CAPTURE_POOL_ENTRY_H
#define LAPSE_CAPTURE_POOL_ENTRY_H

#include "pool.h"

#include "../../../include/lapse/model.h"

enum {
    LP_TEXT_PART_BYTES = 1024,
    LP_MAX_FIELDS = 4,
    LP_EVENT_STACK_FIELD = 2,
    LP_IMAGE_OFFSET_FIELD = 1
};

typedef enum lp_entry_type {
    LP_ENTRY_THRESHOLD = LAPSE_DETAIL_THRESHOLD_TAG >> 24, /* with the inline begin after it */
    LP_ENTRY_PADDING,
    LP_ENTRY_BUFFER_END,
    LP_ENTRY_PENDING,

    LP_ENTRY_TEXT_PART,
    /* argument: site. flags: lp_zone_condition. With any, the fields of lp_zone_limits. */
    LP_ENTRY_BEGIN,
    /* argument: token, for these seven. */
    LP_ENTRY_END,
    LP_ENTRY_NAME,
    LP_ENTRY_TEXT,
    LP_ENTRY_VALUE, /* the value */
    LP_ENTRY_COLOR, /* the colour */
    LP_ENTRY_DISCARD,
    LP_ENTRY_ZONE_STACK, /* text: the frames, a word each, innermost first */
    /* The same for the event that follows. A signal handler's may come in between. */
    LP_ENTRY_EVENT_STACK,
    /* argument: site. Begin and end in nanoseconds. text: name. flags: lp_zone_condition. With any,
     * also the threshold and the budget. */
    LP_ENTRY_ZONE_AT,
    /* argument: frame set. The frame's number, and at its end its duration and whether that is
     * over the budget. flags: the event's. */
    LP_ENTRY_FRAME_BEGIN,
    LP_ENTRY_FRAME_END,
    /* The zones and events lost, and the ticks since when. */
    LP_ENTRY_GAP,
    /* The ticks since when. */
    LP_ENTRY_STALL,
    /* argument: lapse_event_type << 24 | subject. number, size, and whether a stack went ahead.
     * flags and text: the event's. */
    LP_ENTRY_EVENT,
    /* argument: token. The core. flags: whether that is at the zone's end. */
    LP_ENTRY_CORE,
    /* argument: width << 16 | height. flags: the image's. The frame, and where in the image the
     * text goes, which is some of its pixels. */
    LP_ENTRY_IMAGE_PART,
    LP_ENTRY_LEAVE_FIBER,

    /* These touch a track that other threads touch too, so the drain takes them in order of time
     * across all threads. */
    LP_ENTRY_FIRST_SHARED,
    LP_ENTRY_ENTER_FIBER = LP_ENTRY_FIRST_SHARED, /* argument: fiber */
    LP_ENTRY_SPAN_BEGIN,                          /* as LP_ENTRY_ZONE_AT; the span for the times */
    LP_ENTRY_SPAN_END,                            /* the span */
    LP_ENTRY_GPU_SUBMIT, /* as LP_ENTRY_ZONE_AT; the zone and its parent for the times */
    LP_ENTRY_GPU_NEWS,   /* argument: queue. flags: lp_gpu_news, which has the fields */
    LP_ENTRY_FOREIGN_END /* argument: another thread's token */
} lp_entry_type;

typedef enum lp_zone_condition {
    LP_ZONE_IF_SLOWER = 0x1,
    LP_ZONE_RENAMED_IF_SLOWER = 0x2,
    LP_ZONE_DISCARDABLE = 0x4,
    LP_ZONE_HAS_BUDGET = 0x8
} lp_zone_condition;

/* The flags of a crash's entry. A thread has one possible crash at most. */
typedef enum lp_crash_state {
    LP_CRASH_IS_CERTAIN,
    LP_CRASH_IS_POSSIBLE,
    LP_CRASH_IS_FEARED, /* possible, and the first of its signal; the thread waits for the files */
    LP_CRASH_IS_AVERTED
} lp_crash_state;

typedef enum lp_gpu_news {
    LP_GPU_TIMESTAMPS, /* none, and no queue. text: some of lapse_gpu_timestamp */
    LP_GPU_CANCELLED,  /* the zone's serial number, for these two */
    LP_GPU_LOST,
    LP_GPU_CALIBRATED, /* the counter, the time, and that one's error */
    LP_GPU_DISJOINT
} lp_gpu_news;

/* A lapse_gpu_zone is  LAPSE_GPU_END:1 | suppresses:1 | queue:22 | serial number:40.  One that is
 * not recorded has no queue, and stands for the nearest recorded zone around it. */
#define LP_GPU_SUPPRESSES ((uint64_t)1 << 62)
#define LP_GPU_QUEUE_SHIFT 40
#define LP_GPU_SERIAL (((uint64_t)1 << LP_GPU_QUEUE_SHIFT) - 1)

static inline lapse_id lp_gpu_queue_of(uint64_t zone) {
    return (lapse_id)(zone >> LP_GPU_QUEUE_SHIFT) % LP_MAX_RECORDS;
}

typedef struct lp_zone_limits {
    int64_t threshold_ns;
    int64_t rename_ns;
    int64_t budget_ns;
    lapse_id slow_site;
} lp_zone_limits;

/* An entry unpacked. Fields past field_count are zero. */
typedef struct lp_entry {
    lp_entry_type type;
    uint32_t flags;
    uint32_t argument;
    uint32_t field_count;
    uint64_t ticks;
    uint64_t fields[LP_MAX_FIELDS];
    lapse_text text; /* no text: null bytes */
} lp_entry;

enum {
    LP_ENTRY_HAS_TEXT = 0x800
};

static inline uint64_t lp_entry_header(lp_entry_type type, uint32_t words) {
    return (uint32_t)type << 24 | words;
}

static inline uint32_t lp_header_type(uint64_t header) {
    return (uint32_t)header >> 24;
}
static inline uint32_t lp_header_words(uint64_t header) {
    return (uint32_t)header & 0xff;
}

static inline lapse_event_type lp_entry_event_type(const lp_entry *entry) {
    return (lapse_event_type)(entry->argument >> 24);
}

/* How much of a text of this size is in the entry itself. */
static inline size_t lp_last_part_size(size_t size) {
    return size ? (size - 1) % LP_TEXT_PART_BYTES + 1 : 0;
}

static inline bool lp_is_image_size(unsigned width, unsigned height) {
    return width - 1 < 4096 && height - 1 < 4096;
}

/* Null is no address in the default pool, but any other may hand out offsets. */
static inline bool lp_is_address_in(lapse_id pool, const void *address) {
    return address || (pool && pool != LP_DEFAULT_MEMORY_POOL);
}

/* A frame is  1 | 0 | module:22 | address as linked:40,  or  1 | 1 | script's call:22 | 0:40,  or
 * else just an address. */
#define LP_FRAME_IN_MODULE ((uint64_t)1 << 63)
#define LP_FRAME_IN_SCRIPT ((uint64_t)3 << 62)
#define LP_FRAME_ADDRESS_BITS 40

static inline uint64_t lp_pack_frame(lapse_id module, uint64_t bias, uint64_t address) {
    if (!module || (address - bias) >> LP_FRAME_ADDRESS_BITS)
        return address & ~LP_FRAME_IN_MODULE;
    return LP_FRAME_IN_MODULE | (uint64_t)module << LP_FRAME_ADDRESS_BITS | (address - bias);
}

static inline uint64_t lp_pack_script_frame(lapse_id call) {
    return LP_FRAME_IN_SCRIPT | (uint64_t)(call % LP_MAX_RECORDS) << LP_FRAME_ADDRESS_BITS;
}

/* That of its module or its script's call, or 0. */
static inline lapse_id lp_frame_record(uint64_t frame) {
    return frame & LP_FRAME_IN_MODULE ? (lapse_id)(frame >> LP_FRAME_ADDRESS_BITS) % LP_MAX_RECORDS
                                      : 0;
}

static inline uint64_t lp_frame_address(uint64_t frame) {
    return frame & LP_FRAME_IN_MODULE ? frame % ((uint64_t)1 << LP_FRAME_ADDRESS_BITS) : frame;
}

/* A token is  recorded:1 | slot:23 | within or starting a suppression:1 | owner:7.
 * The slot is a serial number of the begin's word:  ~words left in its buffer:12 | generation:11.
 * The owner, a thread or a fiber, is there to notice a zone that ends on another one. */
#define LP_TOKEN_RECORDED 0x80000000u
#define LP_TOKEN_SLOT 0x7fffff00u
#define LP_TOKEN_SUPPRESSION 0x80u
#define LP_TOKEN_OWNER 0x7fu

enum {
    LP_SLOT_SHIFT = 32 - LAPSE_DETAIL_TOKEN_SHIFT,
    LP_NEXT_SLOT = LP_GENERATIONS << LP_SLOT_SHIFT, /* from a word's to that of the next */
    LP_OWNERS = 127                                 /* which leaves LAPSE_DETAIL_NO_OWNER */
};

/* Slots are kept where they lie in a token. */
static inline uint32_t lp_cursor_slot(uint64_t cursor) {
    return (uint32_t)(cursor >> LAPSE_DETAIL_TOKEN_SHIFT) & LP_TOKEN_SLOT;
}

static inline uint32_t lp_slot_generation(uint32_t slot) {
    return (slot >> LP_SLOT_SHIFT) % LP_GENERATIONS;
}

static inline uint32_t lp_slot_words_left(uint32_t slot) {
    return (~slot & LP_TOKEN_SLOT) / LP_NEXT_SLOT;
}

/* The first threads get owners that a token which was never set is unlikely to have. */
static inline uint32_t lp_thread_owner(uint32_t slot) {
    return LP_OWNERS - 1 - slot % LP_OWNERS;
}

static inline uint32_t lp_fiber_owner(lapse_id fiber) {
    return fiber % LP_OWNERS;
}

#endif
