// Zones and messages from Lua scripts, for Lua 5.1 to 5.4. Include Lua's headers first.
//
// tracy::LuaRegister(L) makes the global table `tracy`. Without TRACY_ENABLE its functions do
// nothing, and tracy::LuaRemove(script) blanks their calls in a script's text.
#ifndef LAPSE_TRACY_LUA_HPP
#define LAPSE_TRACY_LUA_HPP

#include "Tracy.hpp"

#ifdef TRACY_ENABLE
#include "../lapse_tracy/lua.hpp"
#define LAPSE_TRACY_LUA(function) detail::function
#else
#include "../lapse_tracy/lua_disabled.hpp"
#define LAPSE_TRACY_LUA(function) detail::LuaNothing
#endif

namespace tracy {

static inline void LuaRegister(lua_State *state) {
    const struct {
        const char *name;
        lua_CFunction function;
    } members[] = {
        {"ZoneBegin", LAPSE_TRACY_LUA(LuaZoneBegin)},
        {"ZoneBeginS", LAPSE_TRACY_LUA(LuaZoneBegin)},
        {"ZoneBeginN", LAPSE_TRACY_LUA(LuaZoneBeginNamed)},
        {"ZoneBeginNS", LAPSE_TRACY_LUA(LuaZoneBeginNamed)},
        {"ZoneEnd", LAPSE_TRACY_LUA(LuaZoneEnd)},
        {"ZoneText", LAPSE_TRACY_LUA(LuaZoneText)},
        {"ZoneName", LAPSE_TRACY_LUA(LuaZoneName)},
        {"Message", LAPSE_TRACY_LUA(LuaMessage)},
        {"SectionEnter", detail::LuaSectionEnter},
        {"SectionLeave", LAPSE_TRACY_LUA(LuaSectionLeave)},
    };
    lua_newtable(state);
    for (const auto &member : members) {
        lua_pushcfunction(state, member.function);
        lua_setfield(state, -2, member.name);
    }
    lua_setglobal(state, "tracy");
}

} // namespace tracy

#endif
