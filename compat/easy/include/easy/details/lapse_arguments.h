// How the macros read their arguments: a name that is static or not, and then a colour, a status
// and a series, in any order and told apart by type. Arguments of other types are ignored.
#ifndef LAPSE_EASY_ARGUMENTS_H
#define LAPSE_EASY_ARGUMENTS_H

#include "profiler_public_types.h"

#include <type_traits>

namespace profiler {
namespace lapse_detail {

struct options {
    color_t color = colors::Default;
    EasyBlockStatus status = ON;
    ValueId series;

    void take(const color_t &given) { color = given; }
    void take(const EasyBlockStatus &given) { status = given; }
    void take(const ValueId &given) { series = given; }
    template <typename Other>
    void take(const Other &) {}
};

// The first of a type counts, so it is taken last.
inline options options_of() {
    return options();
}
template <typename First, typename... Rest>
options options_of(First first, Rest... rest) {
    options all = options_of(rest...);
    all.take(first);
    return all;
}

// What EASY_CONST_NAME makes of a string.
struct const_name {
    explicit const_name(const char *name) : text(name) {}
    explicit const_name(const std::string &name) : text(name.c_str()) {}
    const char *text;
};

inline const char *text_of(const char *name) {
    return name ? name : "";
}
inline const char *text_of(const std::string &name) {
    return name.c_str();
}
inline const char *text_of(const_name name) {
    return text_of(name.text);
}

// Of a name's decltype. Only a literal's is a reference to an array of constants.
template <typename Name>
struct is_static : std::is_same<typename std::decay<Name>::type, const_name> {};
template <size_t size>
struct is_static<const char (&)[size]> : std::true_type {};

// A buffer or a pointer variable may get its text while the block runs. Any other name is copied at
// once, since it may not live that long. `Use` is the decltype of the name in parentheses, which
// tells a variable from a call such as c_str().
template <typename Name, typename Use>
struct is_read_at_end : std::integral_constant<bool, std::is_lvalue_reference<Use>::value &&
                                                         (std::is_array<Name>::value ||
                                                          std::is_pointer<Name>::value)> {};

} // namespace lapse_detail
} // namespace profiler

#endif
