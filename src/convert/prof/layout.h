/* The .prof file of easy_profiler: little-endian, with no padding.
 *
 * A header is followed by descriptors, then threads, each with its context switches and then its
 * blocks, events and values in order of ending. Version 2.1 ends these with the signature and may
 * add bookmarks. Every descriptor, record and bookmark is a 16-bit size and then a body. */
#ifndef LAPSE_CONVERT_PROF_LAYOUT_H
#define LAPSE_CONVERT_PROF_LAYOUT_H

#define LP_PROF_SIGNATURE "ysaE"
#define LP_PROF_VERSION(major, minor, patch) ((major) << 24 | (minor) << 16 | (patch))

enum {
    LP_PROF_EVENT = 0,
    LP_PROF_BLOCK = 1,
    LP_PROF_VALUE = 2
};

/* The parts of a body before its text or data. */
enum {
    LP_PROF_DESCRIPTOR_BYTES = 16, /* id, line, colour, type, status, name size */
    LP_PROF_SWITCH_BYTES = 24,     /* out, in, the thread that ran instead */
    LP_PROF_BLOCK_BYTES = 20,      /* begin, end, descriptor */
    LP_PROF_VALUE_BYTES = 34,      /* the same, 2 zeros, data size, type, is-array, series id */
    LP_PROF_BOOKMARK_BYTES = 12    /* position, colour */
};

#define LP_PROF_DEFAULT_COLOR 0xffffecb3U
#define LP_PROF_MAIN_THREAD "Main"

#endif
