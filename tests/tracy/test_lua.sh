#!/usr/bin/env bash
# TracyLua.hpp, with real scripts.
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"

cat >marked.lua <<'END'
local function think()
    tracy.ZoneBegin()
    tracy.ZoneText("text")
    tracy.ZoneName(42)
    tracy.ZoneBeginS(4)
    tracy.ZoneEnd()
    tracy.ZoneEnd()
end
local section = tracy.SectionEnter("100% loaded", 2)
tracy.ZoneBeginN("outer")
think()
tracy.ZoneBeginNS("with a stack", 4)
tracy.Message("hello")
tracy.ZoneText(nil)
tracy.ZoneEnd()
tracy.ZoneEnd()
tracy.SectionLeave(section)
tracy.ZoneEnd()
END
record "$programs/lua_host" marked.lua
expect "zones" "0|Section 2|100% loaded|||
1|outer|outer|marked.lua|10|
2|think|42|marked.lua|2|text
3|think|think|marked.lua|5|
2|with a stack|with a stack|marked.lua|12|" \
    "$(rows "select depth, site_name, name, file, line, text from zones where name != 'host' order by start_ns, depth")"
expect "stacks of Lua's calls" "think|0|think|marked.lua|5
think|1|marked.lua|marked.lua|11
with a stack|0|marked.lua|marked.lua|12" \
    "$(rows "select z.name, s.depth, s.function, s.file, s.line from zones z join stacks s on s.id = z.stack_id order by z.start_ns, s.depth")"
expect "messages" "hello|with a stack" "$(rows "select text, zone from messages")"
expect "an end too many" "warning|lua_end_without_begin|1" "$(warnings)"
"$programs/lua_host_disabled" marked.lua

cat >deep.lua <<'END'
local function descend(left, depth)
    if left > 0 then descend(left - 1, depth) return end
    tracy.ZoneBeginNS("deep", depth)
    tracy.ZoneEnd()
end
descend(300, 3)
descend(300, 1000)
END
record "$programs/lua_host" deep.lua
expect "a stack has the depth that was asked for, or says that it is cut" "3|0
256|1" "$(rows "select count(*), sum(s.function = '(stack cut short)') from zones z join stacks s on s.id = z.stack_id group by s.id order by 1")"

cat >calls.lua <<'END'
local function leaf() end
local function tail() return leaf() end
local function fail() error("stop") end
local function marked() tracy.ZoneBeginN("by hand") leaf() tracy.ZoneEnd() end
tail()
pcall(fail)
coroutine.resume(coroutine.create(function() coroutine.yield() end))
marked()
END
record "$programs/lua_host" calls.lua hook
expect "the hook survives tail calls, errors and yields" \
    "0 host,1 calls.lua,2 tail,2 calls.lua,2 pcall,3 calls.lua,4 error,2 create,2 resume,3 calls.lua,4 yield,2 marked,3 by hand,4 leaf" \
    "$(outline)"

cat >text.lua <<'END'
tracy.ZoneBeginN(f(")", [=[)]]]=]), -- )
  1) keep() tracy.ZoneEnd ()
print("tracy.ZoneEnd()") mytracy.ZoneEnd() id = tracy.SectionEnter("x") tracy.Message("open"
END
expect "LuaRemove" '
 keep() 
print("tracy.ZoneEnd()") mytracy.ZoneEnd() id = tracy.SectionEnter("x") tracy.Message("open"' \
    "$("$programs/lua_host_disabled" text.lua remove | sed 's/^ *$//' | tr -s ' ')"
expect "LuaRemove, enabled" "$(cat text.lua)" "$(LAPSE_OUTPUT=u.lapse "$programs/lua_host" text.lua remove)"
