// easy_profiler's values, which become typed values in Lapse.
#ifndef LAPSE_EASY_ARBITRARY_VALUE_H
#define LAPSE_EASY_ARBITRARY_VALUE_H

#include "profiler.h"

#include <cstring>
#include <type_traits>

namespace profiler {
namespace lapse_detail {

template <typename T, bool = std::is_enum<T>::value>
struct number_of {
    typedef T type;
};
template <typename T>
struct number_of<T, true> : std::underlying_type<T> {};

// The integer types alternate between signed and unsigned, and double in size.
template <typename Given,
          typename T = typename number_of<typename std::remove_cv<Given>::type>::type>
constexpr DataType data_type_of() {
    static_assert(
        std::is_arithmetic<T>::value && sizeof(T) <= 8,
        "a value must be a number, a bool or an array of them; use EASY_ARRAY for a pointer");
    return std::is_same<T, bool>::value   ? DataType::Bool
           : std::is_same<T, char>::value ? DataType::Char
           : std::is_floating_point<T>::value
               ? (sizeof(T) == 4 ? DataType::Float : DataType::Double)
               : static_cast<DataType>(static_cast<int>(DataType::Int8) +
                                       std::is_unsigned<T>::value +
                                       2 * ((sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4)));
}

} // namespace lapse_detail

inline namespace LAPSE_EASY_NAMESPACE {

template <typename T>
void setValue(const BaseBlockDescriptor *descriptor, const T *values, ValueId series,
              size_t count) {
    storeValue(descriptor, lapse_detail::data_type_of<T>(), values, count * sizeof(T), true,
               series);
}

template <typename T, size_t count>
void setValue(const BaseBlockDescriptor *descriptor, const T (&values)[count], ValueId series) {
    setValue(descriptor, &values[0], series, count);
}

template <typename T>
typename std::enable_if<!std::is_array<T>::value>::type
setValue(const BaseBlockDescriptor *descriptor, const T &value, ValueId series) {
    const typename std::remove_cv<T>::type copy = value;
    storeValue(descriptor, lapse_detail::data_type_of<T>(), &copy, sizeof copy, false, series);
}

inline void setText(const BaseBlockDescriptor *descriptor, const char *text, ValueId series,
                    size_t size) {
    storeValue(descriptor, DataType::String, text, size, true, series);
}

inline void setText(const BaseBlockDescriptor *descriptor, const char *text, ValueId series) {
    setText(descriptor, text, series, text ? std::strlen(text) + 1 : 0);
}

inline void setText(const BaseBlockDescriptor *descriptor, const std::string &text,
                    ValueId series) {
    setText(descriptor, text.c_str(), series, text.size() + 1);
}

} // namespace LAPSE_EASY_NAMESPACE
} // namespace profiler

#ifdef USING_EASY_PROFILER

#define LAPSE_EASY_DESCRIBE_VALUE(name, ...)        \
    static const char LAPSE_EASY_LOCAL(unique) = 0; \
    static_cast<void>(LAPSE_EASY_LOCAL(unique));    \
    LAPSE_EASY_DESCRIBE_AS(Value, ::profiler::lapse_detail::text_of(name), __VA_ARGS__)
#define LAPSE_EASY_SERIES(...) ::profiler::lapse_detail::options_of(__VA_ARGS__).series

#define LAPSE_EASY_ONE(function, name, value, ...) \
    LAPSE_EASY_DESCRIBE_VALUE(name, __VA_ARGS__);  \
    ::profiler::function(LAPSE_EASY_LOCAL(descriptor), value, LAPSE_EASY_SERIES(__VA_ARGS__))

#define LAPSE_EASY_MANY(function, name, values, count, ...)                                    \
    LAPSE_EASY_DESCRIBE_VALUE(name, __VA_ARGS__);                                              \
    ::profiler::function(LAPSE_EASY_LOCAL(descriptor), values, LAPSE_EASY_SERIES(__VA_ARGS__), \
                         static_cast<size_t>(count))

#define EASY_VALUE(name, ...) LAPSE_EASY_AGAIN(LAPSE_EASY_ONE(setValue, name, __VA_ARGS__, 0));
#define EASY_TEXT(name, ...) LAPSE_EASY_AGAIN(LAPSE_EASY_ONE(setText, name, __VA_ARGS__, 0));
#define EASY_ARRAY(name, values, ...) \
    LAPSE_EASY_AGAIN(LAPSE_EASY_MANY(setValue, name, values, __VA_ARGS__, 0));
#define EASY_STRING(name, text, ...) \
    LAPSE_EASY_AGAIN(LAPSE_EASY_MANY(setText, name, text, __VA_ARGS__, 0));

#define EASY_VIN(object) ::profiler::ValueId(object)
#define EASY_GLOBAL_VIN ::profiler::ValueId()
#define EASY_UNIQUE_VIN ::profiler::ValueId(LAPSE_EASY_LOCAL(unique))

#else

#define EASY_VALUE(...)
#define EASY_TEXT(...)
#define EASY_ARRAY(...)
#define EASY_STRING(...)
#define EASY_VIN(object)
#define EASY_GLOBAL_VIN
#define EASY_UNIQUE_VIN

#endif

#endif
