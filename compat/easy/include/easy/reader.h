// Many programs include this without reading a file, and rely on the headers that come with it.
// Lapse has a reader of its own, so any use of easy_profiler's is an error that says so.
#ifndef LAPSE_EASY_READER_H
#define LAPSE_EASY_READER_H

#include "arbitrary_value.h"
#include "profiler.h"

#include <atomic>
#include <cstdlib>
#include <functional>
#include <iosfwd>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace profiler {

template <typename... Anything>
struct MissingReader {
    static_assert(sizeof...(Anything) + 1 == 0,
                  "Lapse does not have easy_profiler's reader. Use <lapse/reader.h>, which opens "
                  ".prof files too: see docs/reading-traces.md");
};

using block_index_t = uint32_t;
using calls_number_t = uint32_t;
using BeginEndTime = MissingReader<>;
using BlockStatistics = MissingReader<>;
using BlocksTree = MissingReader<>;
using BlocksTreeRoot = MissingReader<>;
using SerializedBlock = MissingReader<>;
using SerializedBlockDescriptor = MissingReader<>;
using SerializedData = MissingReader<>;
using blocks_t = MissingReader<>;
using bookmarks_t = MissingReader<>;
using descriptors_list_t = MissingReader<>;
using thread_blocks_tree_t = MissingReader<>;

} // namespace profiler

template <typename... Arguments>
profiler::block_index_t fillTreesFromFile(Arguments &&...) {
    return sizeof(profiler::MissingReader<Arguments...>);
}

template <typename... Arguments>
profiler::block_index_t fillTreesFromStream(Arguments &&...) {
    return sizeof(profiler::MissingReader<Arguments...>);
}

template <typename... Arguments>
bool readDescriptionsFromStream(Arguments &&...) {
    return sizeof(profiler::MissingReader<Arguments...>) != 0;
}

#endif
