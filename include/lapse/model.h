/* What a trace is made of: definitions, stacks, zones and events. reader.h says how to get them.
 *
 * The library owns every struct here and hands out pointers to them. Later releases may add
 * fields at the end and values to the enums, so never take a struct's size, and pass over values
 * that you do not know. Times are nanoseconds since the start of the trace. */
#ifndef LAPSE_MODEL_H
#define LAPSE_MODEL_H

#include "base.h"

/* Bytes as the program gave them: not always UTF-8, and not NUL-terminated. */
typedef struct lapse_text {
    const char *bytes;
    size_t size;
} lapse_text;

/* Each kind lists the fields of lapse_definition that it uses, besides `name`. */
typedef enum lapse_definition_kind {
    /* number: pid. file: executable. flags: LAPSE_PROCESS_HAS_RANK, and then line: its rank. Its
     * facts are the properties whose parent it is. */
    LAPSE_DEFINES_PROCESS = 1,
    /* parent: process. detail: the value. `name` is "host", "command_line", "processor", "clock",
     * "start_unix_ns", "timer_resolution_ns", "zone_cost_ns", "sampling", "switches" or "waits"
     * (how those were recorded, or why not), "counters" (the names of those recorded, with commas
     * between, and then why others are not), or "about" for free text. "clock_zero_unix_ns" is when
     * its file's clock read 0, by the host's date, and each "clock_reading" has the three numbers
     * of a lapse_clock_reading, with spaces between. */
    LAPSE_DEFINES_PROPERTY = 2,
    /* A track. parent: process. number: OS thread id. line: group. The name may be empty.
     * flags: LAPSE_THREAD_IS_MAIN. */
    LAPSE_DEFINES_THREAD = 3,
    /* A track. parent: process. line: group. flags: LAPSE_FIBER_IS_QUEUE. */
    LAPSE_DEFINES_FIBER = 4,
    /* A track for zones that fit no thread's nesting. parent: the thread or fiber whose
     * explicitly timed zones it holds, or the process for spans. number: its place among the
     * parent's lanes. */
    LAPSE_DEFINES_LANE = 5,
    /* detail: function. file, line, color. flags: LAPSE_SITE_*. */
    LAPSE_DEFINES_SITE = 6,
    /* parent: process. The main set has an empty name. */
    LAPSE_DEFINES_FRAME_SET = 7,
    /* A plot or a series of typed values. parent: process. color. number: lapse_plot_format.
     * flags: LAPSE_PLOT_STEP, LAPSE_PLOT_FILL. */
    LAPSE_DEFINES_PLOT = 8,
    /* A kind of lock. parent: process. file, line: its declaration. flags: LAPSE_LOCK_IS_AUTOMATIC.
     */
    LAPSE_DEFINES_LOCK = 9,
    /* parent: process. The default pool has an empty name. flags: LAPSE_POOL_*. line: if it is
     * sampled, the mean bytes from one sample to the next. A block of `size` bytes was then
     * recorded with the chance 1 - exp(-size / line). */
    LAPSE_DEFINES_MEMORY_POOL = 10,
    /* A piece of a source file, embedded on request. file: its path as sites and locks give it.
     * number: the piece's offset in bytes. detail: the bytes. */
    LAPSE_DEFINES_SOURCE = 11,
    /* An executable or a library, whichever processes load it. file: its path. detail: its build
     * id in hexadecimal. number: without one, when the file was modified, in nanoseconds since
     * 1970, or 0. */
    LAPSE_DEFINES_MODULE = 12,
    /* A piece of a function's disassembly, embedded on request. name, line: the function's. file:
     * its module's build id, or else path. number: the piece's offset in bytes. detail: the text,
     * as docs/format.md has it. */
    LAPSE_DEFINES_CODE = 13
} lapse_definition_kind;

#define LAPSE_PROCESS_HAS_RANK 1u
#define LAPSE_THREAD_IS_MAIN 1u
/* It is no fiber, but a GPU's queue. Its zones and those of its lanes ran there. */
#define LAPSE_FIBER_IS_QUEUE 2u
/* Made by -finstrument-functions. While line is 0, file is the module that holds the function. */
#define LAPSE_SITE_IS_AUTOMATIC 1u
/* Its zones wait for other ranks or threads. A text that starts with "peer N" names the rank. */
#define LAPSE_SITE_WAITS 0x100u
/* Its zones ran on a GPU. */
#define LAPSE_SITE_IS_GPU 0x200u
/* Recorded by --locks, so only while it is contended. It may also be a condition variable. */
#define LAPSE_LOCK_IS_AUTOMATIC 1u
/* Mappings: a free has a size, and frees that range in all such pools of the process. */
#define LAPSE_POOL_HAS_RANGES 1u
/* Addresses that were mapped with no access, and need not have had memory. */
#define LAPSE_POOL_IS_RESERVED 2u

/* Something that zones and events refer to by id. Its strings are never null. */
typedef struct lapse_definition {
    lapse_id id;
    lapse_definition_kind kind;
    lapse_id parent;
    uint32_t flags;
    const char *name;
    const char *detail;
    const char *file;
    int32_t line;
    uint32_t color; /* 0xRRGGBB, or 0 for none */
    int64_t number;
} lapse_definition;

/* Stacks, locations and functions are each numbered from 1, apart from the definitions. Zero means
 * none. Equal ones have one id, also across processes and files. */
typedef uint32_t lapse_stack_id;
typedef uint32_t lapse_location_id;
typedef uint32_t lapse_function_id;

/* A call stack: its innermost location, and the rest as another stack, whose id is lower. */
typedef struct lapse_stack {
    lapse_stack_id caller; /* 0 at the outermost location that was recorded */
    lapse_location_id location;
} lapse_stack;

/* Its strings are never null. */
typedef struct lapse_function {
    const char *name; /* demangled; for a location without symbols, such as "libz.so.1+0x8f31" */
    const char *file; /* where it is defined; may be empty */
    int32_t line;
    lapse_id module;
} lapse_function;

/* A location has at most this many symbols. */
#define LAPSE_MAX_INLINE_DEPTH 64

/* A place in a function. */
typedef struct lapse_symbol {
    lapse_function_id function;
    int32_t line;     /* 0 if it is not known */
    const char *file; /* never null; may be empty */
    /* Where the function was called, if the compiler inlined it there; else null. */
    const struct lapse_symbol *inlined_into;
} lapse_symbol;

/* Its function has a real name. */
#define LAPSE_LOCATION_IS_RESOLVED 1u
/* Its module's files were consulted, even if they had no name for it. */
#define LAPSE_LOCATION_WAS_LOOKED_UP 2u
/* It is no instruction, but ends a stack whose outer callers are missing. Its function is named
 * "(stack cut short)". A stack that has the depth that the program asked for does not get it. */
#define LAPSE_LOCATION_IS_CUT 4u
/* It has no name, and its function is named by the offset at which that starts. */
#define LAPSE_LOCATION_IS_STRIPPED 8u

/* An instruction. For a caller it is the call, not what follows. */
typedef struct lapse_location {
    /* Within the instruction, as the module was linked, which is what addr2line takes. With no
     * module, as the process saw it, or for generated code that has a name, a hash of that. */
    uint64_t address;
    lapse_id module;
    uint32_t flags;
    const lapse_symbol *symbol; /* the innermost; never null */
} lapse_location;

/* The system's number for a processor core, plus one. Zero means that it is not known. */
typedef uint32_t lapse_core_id;

/* What is known of one zone besides its site and its times. */
typedef struct lapse_zone_notes {
    lapse_text name; /* empty: the site's name */
    lapse_text text; /* several texts are joined by newlines */
    int64_t value;
    uint32_t has_value;
    uint32_t color;       /* 0: the site's colour */
    lapse_stack_id stack; /* at its begin */
    lapse_core_id begin_core, end_core;
} lapse_zone_notes;

/* Still open when its thread, the recording or the file ended; `end` is that moment. */
#define LAPSE_ZONE_UNFINISHED 1u
/* A mistake in the instrumentation left it to the profiler to place its end. */
#define LAPSE_ZONE_REPAIRED 2u

typedef struct lapse_zone {
    int64_t begin;
    int64_t end;
    int64_t child_ns;     /* in its direct children that were kept */
    int64_t recursive_ns; /* in finished descendants of the same site, the outermost ones only */
    lapse_id site;
    lapse_id parent_site; /* 0 at depth 0 */
    lapse_id track;
    uint16_t depth;
    uint16_t flags;
    const lapse_zone_notes *notes; /* null if there are none */
    int64_t discarded_ns;          /* in its direct children that were discarded */
} lapse_zone;

/* Events are stored by family, so that reading one family costs nothing for the others. */
typedef enum lapse_event_family {
    LAPSE_FAMILY_STATE = 1,
    LAPSE_FAMILY_FRAMES = 2,
    LAPSE_FAMILY_MESSAGES = 3,
    LAPSE_FAMILY_PLOTS = 4,
    LAPSE_FAMILY_LOCKS = 5,
    LAPSE_FAMILY_MEMORY = 6,
    LAPSE_FAMILY_FLOWS = 7,
    LAPSE_FAMILY_SAMPLES = 8,
    LAPSE_FAMILY_SWITCHES = 9,
    LAPSE_FAMILY_MODULES = 10,
    LAPSE_FAMILY_WAITS = 11,
    LAPSE_FAMILY_COUNTERS = 12,
    LAPSE_FAMILY_GPU = 13,
    LAPSE_FAMILY_IMAGES = 14
} lapse_event_family;

#define LAPSE_FAMILY_OF(event_type) ((lapse_event_family)((event_type) >> 4))

/* Each type lists the fields of lapse_event that it uses, besides time, track and zone_site. */
typedef enum lapse_event_type {
    /* The track is a process if all of it paused, else a thread. Repeats change nothing. */
    LAPSE_EVENT_SUSPEND = 0x10,
    LAPSE_EVENT_RESUME = 0x11,
    /* Data of this track (a thread, or a whole process) is missing for `duration` before `time`.
     * number: zones lost. size: other events lost. */
    LAPSE_EVENT_GAP = 0x12,
    /* Nothing is known of this process before now: it ran before this recording started. */
    LAPSE_EVENT_ATTACH = 0x13,
    /* The track, a thread or a process, ended. */
    LAPSE_EVENT_EXIT = 0x14,
    /* number: the signal. size: the faulting address. text: the open zones, outermost first, one
     * a line. stack. The track is the process if the thread is not known. */
    LAPSE_EVENT_CRASH = 0x15,
    /* The thread waited `duration` before `time` for room in the pool. */
    LAPSE_EVENT_STALL = 0x16,

    /* A frame ended. subject: frame set. number: counted from 0. duration. flags. */
    LAPSE_EVENT_FRAME = 0x20,

    /* text. flags: lapse_severity. number: colour. stack. */
    LAPSE_EVENT_MESSAGE = 0x30,
    /* subject: site. text: run-time name, if any. */
    LAPSE_EVENT_INSTANT = 0x31,

    /* subject: plot. flags: lapse_value_type, with LAPSE_VALUE_IS_ARRAY. A single number is in
     * `number` (integers widened to 64 bits, floats as the bits of a double); strings and the
     * little-endian elements of arrays are in `text`. */
    LAPSE_EVENT_VALUE = 0x40,

    /* subject: lock. number: which lock of that kind. flags: LAPSE_LOCK_SHARED, and on an obtain
     * LAPSE_LOCK_LATE_RELEASE. On equal times a release comes before an obtain. Of an automatic
     * lock, a wait and a release have a stack; a wait's size is the OS id of the thread that holds
     * it, or 0; and a release may be LAPSE_LOCK_UNANNOUNCED. */
    LAPSE_EVENT_LOCK_RELEASE = 0x50,
    LAPSE_EVENT_LOCK_WAIT = 0x51,
    LAPSE_EVENT_LOCK_OBTAIN = 0x52,  /* with no wait before it, a try-lock that succeeded */
    LAPSE_EVENT_LOCK_GIVE_UP = 0x53, /* a try-lock failed, or a wait timed out */
    LAPSE_EVENT_LOCK_MARK = 0x54,    /* subject: the site that holds lock `number` */

    /* subject: memory pool. number: address. stack. flags: LAPSE_MEMORY_*. On equal times a free
     * comes before an allocation. */
    LAPSE_EVENT_FREE = 0x60,
    LAPSE_EVENT_FREE_ALL = 0x61,
    LAPSE_EVENT_ALLOCATE = 0x62, /* size */

    /* number: the flow, unique in the trace while it lasts. */
    LAPSE_EVENT_FLOW_BEGIN = 0x70,
    LAPSE_EVENT_FLOW_STEP = 0x71,
    LAPSE_EVENT_FLOW_END = 0x72,

    /* What the thread was running. stack. core. number: the nanoseconds of processor time that it
     * stands for. flags: LAPSE_SAMPLE_*. It has no zone_site. */
    LAPSE_EVENT_SAMPLE = 0x80,
    /* number: how many samples of the track, a thread or a process, were dropped before `time`. */
    LAPSE_EVENT_SAMPLES_LOST = 0x81,

    /* The switches of the track, a process, are recorded from now. A trace that starts late may
     * have switches with no such event before them. None of this family has a zone_site. */
    LAPSE_EVENT_SWITCHES_BEGIN = 0x90,
    /* The thread left `core`. flags: LAPSE_SWITCH_*. */
    LAPSE_EVENT_SWITCH_OUT = 0x91,
    /* The thread began to run on `core`. */
    LAPSE_EVENT_SWITCH_IN = 0x92,
    /* number: how many switches of the track, a process, were dropped in the `duration` before
     * `time`. */
    LAPSE_EVENT_SWITCHES_LOST = 0x93,
    /* From now nothing is known of whether the threads of the track, a process, run. A thread that
     * is suspended by itself has this, and then a begin, on its own track. */
    LAPSE_EVENT_SWITCHES_END = 0x94,

    /* By now the track, a process, has loaded a module that a stack passes through. subject: the
     * module. number: what is added to the addresses of its locations to give the process's. */
    LAPSE_EVENT_MODULE = 0xa0,

    /* The thread was seen blocked. That holds from its switch out before `time` to its next switch
     * in. flags: lapse_wait_reason. stack. text: the system call, and after a space what it waits
     * on, such as a path; either may be missing. number: the address of the futex, or the inode of
     * the pipe or socket, or 0. size: the OS id of the thread that holds the mutex or is being
     * joined, or of the process that is awaited, or 0. It has no zone_site. */
    LAPSE_EVENT_WAIT = 0xb0,
    /* The thread became able to run. number: the OS id of the thread that woke it, or 0 for an
     * interrupt, as of a timer or a device. size: that thread's pid. text: its name, which may be
     * empty. flags: LAPSE_WAKE_UP_IS_DEADLINE. It has no zone_site. */
    LAPSE_EVENT_WAKE_UP = 0xb1,
    /* number: which condition variable. subject: the lock that goes with it, or 0. */
    LAPSE_EVENT_CONDITION_WAIT = 0xb2,
    LAPSE_EVENT_CONDITION_RETURN = 0xb3, /* flags: LAPSE_CONDITION_TIMED_OUT */
    LAPSE_EVENT_CONDITION_NOTIFY = 0xb4, /* flags: LAPSE_CONDITION_ALL */

    /* A fault, or a sample of one of the processor's counters, in the program's own code. flags:
     * lapse_counter. stack. number: how many events it stands for. size: of those, how many were
     * added by scaling, because the counter shared the processor. It has no zone_site. */
    LAPSE_EVENT_COUNT = 0xc0,
    /* flags: lapse_counter. number: about how many events were dropped before `time`. The track is
     * the first process, whichever they were of. */
    LAPSE_EVENT_COUNTS_LOST = 0xc1,

    /* A zone began on the track, a queue or its lane. subject: its site. text: its run-time name.
     * size: its duration. duration: the delay since it was submitted. flags: by how many
     * nanoseconds `time` may be off. number: the flow that leads to it from there. It has no
     * zone_site. */
    LAPSE_EVENT_GPU_ZONE = 0xd0,

    /* A picture of a frame. The track is a process. subject: the frame set. number: the frame.
     * size: width << 16 | height. text: a JPEG file. */
    LAPSE_EVENT_FRAME_IMAGE = 0xe0
} lapse_event_type;

typedef enum lapse_counter {
    LAPSE_COUNTER_PAGE_FAULTS = 0,
    LAPSE_COUNTER_MAJOR_FAULTS = 1, /* those that had to read from a device */
    LAPSE_COUNTER_CYCLES = 2,
    LAPSE_COUNTER_INSTRUCTIONS = 3,
    LAPSE_COUNTER_CACHE_REFERENCES = 4,
    LAPSE_COUNTER_CACHE_MISSES = 5,
    LAPSE_COUNTER_BRANCHES = 6,
    LAPSE_COUNTER_BRANCH_MISSES = 7
} lapse_counter;

typedef enum lapse_wait_reason {
    LAPSE_WAIT_OTHER = 0, /* a system call that is none of these */
    LAPSE_WAIT_MUTEX = 1,
    LAPSE_WAIT_CONDITION = 2,
    LAPSE_WAIT_JOIN = 3,
    LAPSE_WAIT_FUTEX = 4, /* of a kind that is not known, such as a semaphore */
    LAPSE_WAIT_SLEEP = 5,
    LAPSE_WAIT_PIPE = 6, /* also an eventfd */
    LAPSE_WAIT_SOCKET = 7,
    LAPSE_WAIT_FILE = 8, /* also a device or a terminal */
    LAPSE_WAIT_POLL = 9, /* for any of several descriptors */
    LAPSE_WAIT_CHILD = 10,
    LAPSE_WAIT_PAGE_FAULT = 11,
    LAPSE_WAIT_STOPPED = 12 /* by a signal or a debugger */
} lapse_wait_reason;

/* The call's time had run out. Unless the kernel told of the wake-up, `time` is when it did. */
#define LAPSE_WAKE_UP_IS_DEADLINE 1u

/* The thread ran in the kernel. Its innermost frames are in the module "[kernel]". */
#define LAPSE_SAMPLE_IN_KERNEL 1u
/* It stands for a sample that the kernel withheld. Its stack is the one frame "(kernel)". */
#define LAPSE_SAMPLE_WAS_WITHHELD 2u

/* With neither of the first two, the reason is not known. */
#define LAPSE_SWITCH_PREEMPTED 1u /* it could have gone on */
#define LAPSE_SWITCH_BLOCKED 2u   /* it waits for something */
/* What ran instead is known. number: its OS thread id, or 0 if the core went idle. size: its pid,
 * or 0. text: its name, which may be empty. */
#define LAPSE_SWITCH_HAS_NEXT 4u

/* The hold's obtain was not recorded. size: how many nanoseconds it lasted, or 0. */
#define LAPSE_LOCK_UNANNOUNCED 4u
/* Recorded by --heap. Its time may be early by the resolution, and a free may have no allocation.
 */
#define LAPSE_MEMORY_IS_AUTOMATIC 1u
/* In a sampled pool: the block that is freed was the last that its thread allocated or freed. */
#define LAPSE_MEMORY_WAS_LATEST 2u
/* The allocation takes the place of the range that its track has just freed, in that one's pool. If
 * there was none it does not count. */
#define LAPSE_MEMORY_IS_MOVED 4u

/* The first frame of a continuous set: it has no mark to begin it, so it holds the start-up. */
#define LAPSE_FRAME_IS_STARTUP 1u
#define LAPSE_VALUE_IS_ARRAY 0x80u

typedef struct lapse_event {
    int64_t time;
    int64_t duration;
    uint64_t number;
    uint64_t size;
    lapse_text text;
    lapse_event_type type;
    uint32_t flags;
    lapse_id track; /* a thread, a fiber or a process */
    lapse_id subject;
    lapse_id zone_site; /* of the innermost zone open on the track, or 0 */
    lapse_stack_id stack;
    lapse_core_id core;
} lapse_event;

typedef struct lapse_warning {
    const char *kind; /* a stable lower-case name, such as "misnested" */
    const char *text; /* one sentence that names the sites concerned */
    uint64_t count;
} lapse_warning;

#endif
