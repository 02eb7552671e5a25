/* The whole client as one translation unit, valid as C11 and as C++11. It needs no include path and
 * no flags, so its sources name each other by relative paths and keep their static names apart.
 * Define LAPSE_HAVE_ZSTD and link with zstd to compress. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef LAPSE_ENABLE
#define LAPSE_ENABLE
#endif

/* If the process has another copy of the client that comes first, all calls must go to that one.
 * Clang would bind those within this unit to this copy, unless the functions are weak. */
#ifndef _WIN32
#include "../include/lapse/base.h"
#undef LAPSE_API
#define LAPSE_API LAPSE_C_LINKAGE __attribute__((weak, visibility("default")))
#endif

#include "format/block.c"
#include "format/bytes.c"
#include "format/catalog.c"
#include "format/checkpoint_writer.c"
#include "format/crc32c.c"
#include "format/durations.c"
#include "format/encoder.c"
#include "format/event_block.c"
#include "format/id_map.c"
#include "format/index.c"
#include "format/map.c"
#include "format/node_writer.c"
#include "format/notation.c"
#include "format/outline.c"
#include "format/output.c"
#include "format/passing.c"
#include "format/picture.c"
#include "format/record_set.c"
#include "format/sections.c"
#include "format/short_deltas.c"
#include "format/stack_records.c"
#include "format/stack_table.c"
#include "format/summary.c"
#include "format/summary_writer.c"
#include "format/switch_log.c"
#include "format/warnings.c"
#include "format/writer.c"
#include "format/zone_block.c"
#include "format/zone_packer.c"
#include "format/zone_unpacker.c"

#include "drain/catalog.c"
#include "drain/code_map.c"
#include "drain/connection.c"
#include "drain/control.c"
#include "drain/destination.c"
#include "drain/discards.c"
#include "drain/drain.c"
#include "drain/entries.c"
#include "drain/feed.c"
#include "drain/file_output.c"
#include "drain/flight.c"
#include "drain/flush.c"
#include "drain/lanes.c"
#include "drain/launch.c"
#include "drain/listener.c"
#include "drain/pool.c"
#include "drain/reader.c"
#include "drain/repair.c"
#include "drain/requests.c"
#include "drain/ring.c"
#include "drain/rules.c"
#include "drain/settings.c"
#include "drain/source.c"
#include "drain/stacks.c"
#include "drain/time.c"
#include "drain/track.c"
#include "drain/wire.c"

#include "client/buffers.c"
#include "client/control.c"
#include "client/definitions.c"
#include "client/driver.c"
#include "client/events.c"
#include "client/frames.c"
#include "client/hosting.c"
#include "client/layers.c"
#include "client/live.c"
#include "client/notes.c"
#include "client/parameters.c"
#include "client/process.c"
#include "client/scratch.c"
#include "client/signals.c"
#include "client/stacks.c"
#include "client/standing.c"
#include "client/thread.c"
#include "client/zones.c"

/* Last, since <windows.h> defines many everyday words. */
#include "os/say.c"
#ifdef _WIN32
#include "os/windows/crashes.c"
#include "os/windows/files.c"
#include "os/windows/folders.c"
#include "os/windows/sockets.c"
#include "os/windows/stacks.c"
#include "os/windows/system.c"
#include "os/windows/text.c"
#include "os/windows/threads.c"
#include "os/windows/unavailable.c"
#else
#include "os/linux/cfi.c"
#include "os/linux/files.c"
#include "os/linux/folders.c"
#include "os/linux/modules.c"
#include "os/linux/signals.c"
#include "os/linux/sockets.c"
#include "os/linux/stacks.c"
#include "os/linux/system.c"
#include "os/linux/threads.c"
#include "os/linux/unwind.c"
#endif
