// lua_host SCRIPT [hook|remove]: runs a script with Tracy's table, or prints it after LuaRemove.
#include <lua.hpp>

#include <tracy/TracyLua.hpp>

#include <stdio.h>
#include <string.h>

static int print_without_calls(const char *path) {
    static char script[4096];
    FILE *file = fopen(path, "r");
    if (!file)
        return 1;
    script[fread(script, 1, sizeof script - 1, file)] = '\0';
    fclose(file);
    tracy::LuaRemove(script);
    return fputs(script, stdout) < 0;
}

int main(int count, char **words) {
    const char *mode = count > 2 ? words[2] : "";
    if (strcmp(mode, "remove") == 0)
        return print_without_calls(words[1]);
    ZoneScopedN("host");
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    tracy::LuaRegister(state);
    if (strcmp(mode, "hook") == 0)
        lua_sethook(state, tracy::LuaHook, LUA_MASKCALL | LUA_MASKRET, 0);
    int failed = luaL_dofile(state, words[1]);
    if (failed)
        puts(lua_tostring(state, -1));
    lua_close(state);
    return failed;
}
