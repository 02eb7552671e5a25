// The types of easy_profiler's interface, which exist whether or not it is enabled.
#ifndef LAPSE_EASY_PUBLIC_TYPES_H
#define LAPSE_EASY_PUBLIC_TYPES_H

#include "profiler_colors.h"

#include <cstddef>
#include <string>

#ifndef EASY_PROFILER_VERSION_MAJOR
#define EASY_PROFILER_VERSION_MAJOR 2
#define EASY_PROFILER_VERSION_MINOR 1
#define EASY_PROFILER_VERSION_PATCH 0
#endif

#ifndef EASY_DEFAULT_PORT
#define EASY_DEFAULT_PORT 28077
#endif

#if defined(BUILD_WITH_EASY_PROFILER) && !defined(DISABLE_EASY_PROFILER)
#define USING_EASY_PROFILER
#endif

namespace profiler {

typedef uint64_t timestamp_t;
typedef uint64_t thread_id_t;
typedef uint64_t vin_t;
typedef uint32_t block_id_t;

constexpr uint16_t DEFAULT_PORT = EASY_DEFAULT_PORT;
constexpr uint16_t MAX_BLOCK_DATA_SIZE = 2816;

enum Duration : uint8_t {
    TICKS,
    MICROSECONDS
};

enum EasyBlockStatus : uint8_t {
    OFF = 0,
    ON = 1,
    FORCE_ON = 3,
    OFF_RECURSIVE = 4,
    ON_WITHOUT_CHILDREN = 5,
    FORCE_ON_WITHOUT_CHILDREN = 7
};

enum class BlockType : uint8_t {
    Event,
    Block,
    Value
};
typedef BlockType block_type_t;

enum class DataType : uint8_t {
    Bool,
    Char,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Float,
    Double,
    String
};

// Which series a value belongs to, among those of its name: the address of some object, or none.
class ValueId {
public:
    constexpr ValueId() : id_(0) {}
    template <typename T>
    explicit ValueId(const T &object) : id_(reinterpret_cast<uintptr_t>(&object)) {}
    template <typename T>
    explicit ValueId(T *const &pointer) : id_(reinterpret_cast<uintptr_t>(pointer)) {}
    vin_t id() const { return id_; }

private:
    vin_t id_;
};

} // namespace profiler

#endif
