// The functions behind TracyLua.hpp, without TRACY_ENABLE.
#ifndef LAPSE_TRACY_LUA_DISABLED_HPP
#define LAPSE_TRACY_LUA_DISABLED_HPP

#include <ctype.h>
#include <string.h>

namespace tracy {
namespace detail {

static inline int LuaNothing(lua_State *) {
    return 0;
}

static inline int LuaSectionEnter(lua_State *state) {
    lua_pushinteger(state, 0);
    return 1;
}

// Past the string or comment that starts at `at`, or else past one character.
static inline char *LuaSkip(char *at) {
    if (*at == '"' || *at == '\'') {
        const char quote = *at++;
        while (*at && *at != quote)
            at += at[0] == '\\' && at[1] ? 2 : 1;
        return *at ? at + 1 : at;
    }
    const bool is_comment = at[0] == '-' && at[1] == '-';
    char *bracket = is_comment ? at + 2 : at;
    const size_t level = *bracket == '[' ? strspn(bracket + 1, "=") : 0;
    if (*bracket != '[' || bracket[level + 1] != '[')
        return is_comment ? at + strcspn(at, "\n") : at + 1;
    for (at = bracket + level + 2; *at; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    return at;
}

// Past the call that starts at `at`, or null. SectionEnter gives a value, so its calls must stay.
static inline char *LuaEndOfCall(char *at) {
    static const char *const functions[] = {"ZoneBegin",   "ZoneBeginS", "ZoneBeginN",
                                            "ZoneBeginNS", "ZoneEnd",    "ZoneText",
                                            "ZoneName",    "Message",    "SectionLeave"};
    if (strncmp(at, "tracy.", 6) != 0)
        return nullptr;
    at += 6;
    const size_t size = strcspn(at, "( \t");
    bool is_known = false;
    for (const char *function : functions)
        is_known |= strlen(function) == size && memcmp(at, function, size) == 0;
    at += size + strspn(at + size, " \t");
    if (!is_known || *at != '(')
        return nullptr;
    for (int depth = 0; *at; at = LuaSkip(at)) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            return at + 1;
    }
    return nullptr;
}

} // namespace detail

// Line breaks stay, so that errors name the right lines.
static inline void LuaRemove(char *script) {
    for (char *at = script; *at;) {
        const bool is_within_name = at > script && (isalnum(static_cast<unsigned char>(at[-1])) ||
                                                    at[-1] == '_' || at[-1] == '.');
        char *end = is_within_name ? nullptr : detail::LuaEndOfCall(at);
        if (!end)
            at = detail::LuaSkip(at);
        for (; end && at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

static inline void LuaHook(lua_State *, lua_Debug *) {}

} // namespace tracy

#endif
