#include "scripts.h"

#include "database.h"

#include <lapse/lapse.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] =
    "function appeal(place, x, y) {\n"
    "    var dx = place.x - x, dy = place.y - y;\n"
    "    return place.stock - Math.sqrt(dx * dx + dy * dy) / 8;\n"
    "}\n"
    "function think(frame, squad, x, y) {\n"
    "    var season = Math.floor((frame + squad * 7) / 40), places = [];\n"
    "    for (var i = 0; i < 6; i++) {\n"
    "        var depot = (season * 13 + squad * 29 + i * 11) % 64;\n"
    "        places.push({x: depot % 8 * 64 + 32, y: (depot >> 3) * 64 + 32,\n"
    "                     stock: stockOf(depot)});\n"
    "    }\n"
    "    places.sort(function (a, b) { return appeal(b, x, y) - appeal(a, x, y); });\n"
    "    if ((frame * 6 + squad) % 131 === 50)\n"
    "        throw new RangeError('no path to ' + JSON.stringify(places[0]));\n"
    "    return [places[0].x, places[0].y];\n"
    "}\n";

static duk_ret_t stock_of(duk_context *interpreter) {
    duk_push_int(interpreter, database_stock_of(duk_require_int(interpreter, 0)));
    return 1;
}

duk_context *scripts_create(void) {
    LAPSE_ZONE("compile scripts");
    duk_context *interpreter = duk_create_heap_default();
    if (!interpreter || duk_peval_string_noresult(interpreter, source) != 0) {
        fprintf(stderr, "game: the scripts do not load\n");
        exit(1);
    }
    duk_push_c_function(interpreter, stock_of, 1);
    duk_put_global_string(interpreter, "stockOf");
    return interpreter;
}

point scripts_choose_goal(duk_context *interpreter, int frame, int number, const squad *which) {
    LAPSE_ZONE_COLORED("run script", 0xC9803B);
    point goal = which->goal;
    duk_get_global_string(interpreter, "think");
    duk_push_int(interpreter, frame);
    duk_push_int(interpreter, number);
    duk_push_number(interpreter, which->centre.x);
    duk_push_number(interpreter, which->centre.y);
    if (duk_pcall(interpreter, 4) == DUK_EXEC_SUCCESS) {
        duk_get_prop_index(interpreter, -1, 0);
        duk_get_prop_index(interpreter, -2, 1);
        goal.x = (float)duk_get_number(interpreter, -2);
        goal.y = (float)duk_get_number(interpreter, -1);
    } else {
        const char *error = duk_safe_to_string(interpreter, -1);
        lapse_messagef(LAPSE_WARNING, 0, "squad %d: %s", number, error);
    }
    duk_set_top(interpreter, 0);
    return goal;
}
