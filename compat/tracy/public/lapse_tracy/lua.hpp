// The functions behind TracyLua.hpp, with TRACY_ENABLE.
//
// Scripts hold no token, so each thread keeps those of its open script zones. An error that skips a
// tracy.ZoneEnd leaves one behind for good, which is why they are in a ring that forgets the
// oldest.
#ifndef LAPSE_TRACY_LUA_ENABLED_HPP
#define LAPSE_TRACY_LUA_ENABLED_HPP

#include <memory>

namespace tracy {
namespace detail {

class LuaZones {
public:
    // A call that the hook has seen. `frame` is 0 for a zone that a script began.
    struct Call {
        const void *state;
        uintptr_t frame;
    };

    void Begin(lapse_token zone, Call call) {
        m_top++;
        m_count += m_count < Capacity;
        At(0) = {zone, call};
    }

    void EndInnermost() {
        lapse_end(Innermost());
        m_top--;
        m_count--;
    }

    // An error or a yield leaves calls without a return, so all that lies above it ends too.
    void EndCall(Call call) {
        for (unsigned above = 0; above < m_count; above++) {
            if (At(above).call.state == call.state && At(above).call.frame == call.frame) {
                for (unsigned left = above + 1; left > 0; left--)
                    EndInnermost();
                return;
            }
        }
    }

    bool IsEmpty() const { return m_count == 0; }
    lapse_token Innermost() { return IsEmpty() ? 0 : At(0).zone; }

private:
    static constexpr unsigned Capacity = LAPSE_MAX_DEPTH;

    struct Open {
        lapse_token zone;
        Call call;
    };

    Open &At(unsigned above) { return m_open[(m_top - above) % Capacity]; }

    Open m_open[Capacity];
    unsigned m_top, m_count;
};

// On the heap, because a large block of thread-local storage can make dlopen fail.
#ifndef _WIN32
TRACY_API
#endif
inline LuaZones &LuaZonesOfThread() {
    static thread_local std::unique_ptr<LuaZones> zones;
    if (!zones)
        zones.reset(new LuaZones());
    return *zones;
}

// A chunk's source is "@" and a path, or else perhaps its whole text.
static inline const char *LuaFile(const lua_Debug &where) {
    return where.source[0] == '@' ? where.source + 1 : where.short_src;
}

static inline const char *LuaFunction(const lua_Debug &where) {
    return where.name ? where.name : where.short_src;
}

static inline uint32_t LuaLine(int line) {
    return line > 0 ? static_cast<uint32_t>(line) : 0;
}

// The calls that led to the running function of C, innermost first. It has room for one too many,
// by which Lapse knows that it is cut short.
struct LuaStack {
    LuaStack(lua_State *state, lua_Integer depth) : count(0) {
        lua_Debug call;
        for (; count < depth && count <= LAPSE_MAX_STACK_DEPTH &&
               lua_getstack(state, count + 1, &call) && lua_getinfo(state, "Snl", &call);
             count++)
            calls[count] =
                lapse_script_call_define(LuaFunction(call), LuaFile(call),
                                         LuaLine(call.linedefined), LuaLine(call.currentline));
    }
    int count;
    lapse_id calls[LAPSE_MAX_STACK_DEPTH + 1];
};

static inline lapse_token LuaBeginAt(const lua_Debug &where, int line, const char *name,
                                     size_t name_size) {
    uint64_t site =
        ___tracy_alloc_srcloc_name(LuaLine(line), LuaFile(where), LAPSE_TERMINATED,
                                   LuaFunction(where), LAPSE_TERMINATED, name, name_size, 0);
    return ___tracy_emit_zone_begin_alloc(site, 1).id;
}

// The stack is taken first, so that its time is not the zone's.
static inline int LuaBeginInCaller(lua_State *state, const char *name, size_t name_size,
                                   lua_Integer depth) {
    lua_Debug caller;
    lapse_token zone = 0;
    if (lapse_is_recording() && lua_getstack(state, 1, &caller) &&
        lua_getinfo(state, "Snl", &caller)) {
        const LuaStack stack(state, LAPSE_TRACY_DEPTH(depth));
        zone = LuaBeginAt(caller, caller.currentline, name, name_size);
        lapse_zone_script_stack(zone, stack.calls, static_cast<unsigned>(stack.count));
    }
    LuaZonesOfThread().Begin(zone, {state, 0});
    return 0;
}

// The depth is a script's argument, or else that of all zones.
static inline lua_Integer LuaDepth(lua_State *state, int argument) {
    return lua_isnumber(state, argument) ? lua_tointeger(state, argument) : TRACY_CALLSTACK;
}

static inline int LuaZoneBegin(lua_State *state) {
    return LuaBeginInCaller(state, nullptr, 0, LuaDepth(state, 1));
}

// Null if the first argument is no string or number.
struct LuaText {
    explicit LuaText(lua_State *state) : size(0), bytes(lua_tolstring(state, 1, &size)) {}
    size_t size;
    const char *bytes;
};

static inline int LuaZoneBeginNamed(lua_State *state) {
    LuaText name(state);
    return LuaBeginInCaller(state, name.bytes, name.size, LuaDepth(state, 2));
}

static inline int LuaZoneEnd(lua_State *) {
    if (LuaZonesOfThread().IsEmpty())
        lapse_warn("lua_end_without_begin", "a script called tracy.ZoneEnd with no zone open");
    else
        LuaZonesOfThread().EndInnermost();
    return 0;
}

static inline int LuaZoneText(lua_State *state) {
    LuaText text(state);
    ___tracy_emit_zone_text(lapse_tracy_context(LuaZonesOfThread().Innermost()), text.bytes,
                            text.size);
    return 0;
}

static inline int LuaZoneName(lua_State *state) {
    LuaText name(state);
    ___tracy_emit_zone_name(lapse_tracy_context(LuaZonesOfThread().Innermost()), name.bytes,
                            name.size);
    return 0;
}

static inline int LuaMessage(lua_State *state) {
    LuaText text(state);
    TracyMessage(text.bytes, text.size);
    return 0;
}

static inline int LuaSectionEnter(lua_State *state) {
    LuaText name(state);
    uint16_t category = static_cast<uint16_t>(lua_tointeger(state, 2));
    lua_pushinteger(state, TracySectionEnterCategory(category, "%s", name.bytes ? name.bytes : ""));
    return 1;
}

static inline int LuaSectionLeave(lua_State *state) {
    TracySectionLeave(static_cast<uint32_t>(lua_tointeger(state, 1)));
    return 0;
}

// A zone round one of these would end the zone that it begins, or be ended in its place.
static inline bool LuaIsZoneFunction(lua_State *state, lua_Debug *call) {
    lua_getinfo(state, "f", call);
    lua_CFunction function = lua_tocfunction(state, -1);
    lua_pop(state, 1);
    return function == LuaZoneBegin || function == LuaZoneBeginNamed || function == LuaZoneEnd ||
           function == LuaZoneText || function == LuaZoneName;
}

} // namespace detail

static inline void LuaRemove(char *) {}

// For lua_sethook with LUA_MASKCALL | LUA_MASKRET: makes every call a zone.
static inline void LuaHook(lua_State *state, lua_Debug *call) {
    // i_ci is Lua's own, and only compared: it is the one cheap thing that a return shares with its
    // call. It is a pointer, or in 5.1 an index.
    const detail::LuaZones::Call which = {state, (uintptr_t)call->i_ci};
    detail::LuaZones &zones = detail::LuaZonesOfThread();
    if (call->event == LUA_HOOKRET)
        return zones.EndCall(which);
    bool is_call = call->event == LUA_HOOKCALL;
#ifdef LUA_HOOKTAILCALL
    if (call->event == LUA_HOOKTAILCALL) {
        zones.EndCall(which);
        is_call = true;
    }
#endif
    if (!is_call || detail::LuaIsZoneFunction(state, call))
        return;
    bool records = lapse_is_recording() && lua_getinfo(state, "Sn", call);
    zones.Begin(records ? detail::LuaBeginAt(*call, call->linedefined, nullptr, 0) : 0, which);
}

} // namespace tracy

#endif
