# Reads what `protoc --decode` prints of a Perfetto trace, and applies the format's rules.
# Prints each slice as it ends, each instant and each counter value, with the name of its track; and
# each pair of switches, with its core.
function fail(why) { print "broken: " why " in packet " packets; exit 1 }

/^packet/ { packets++; split("", field); notes = ""; next }
/ \{$/ { path = path "/" $1; next }
/^ +\}/ { sub(/\/[^\/]*$/, "", path); next }
/^ +[0-9]/ { fail("an unknown field") }
/^ / {
    key = $1; sub(/:/, "", key)
    value = $0; sub(/^[^:]*: "?/, "", value); sub(/"$/, "", value)
    if (path ~ /debug_annotations/ ? key != "name" : key ~ /flow_ids|counter_value/)
        notes = notes " " value
    if (path ~ /ftrace/ && key ~ /timestamp|_pid|prev_state/)
        notes = notes " " value
    field[path "/" key] = value
    next
}

{
    if (packets == 1 && field["/sequence_flags"] != 1) fail("state that is not cleared")
    if ("/interned_data/event_names/iid" in field)
        names[field["/interned_data/event_names/iid"]] = field["/interned_data/event_names/name"]
    if ("/track_descriptor/uuid" in field) {
        tracks["t" field["/track_descriptor/uuid"]] = field["/track_descriptor/name"] \
            field["/track_descriptor/process/process_name"] \
            field["/track_descriptor/thread/thread_name"]
    }
    if ("/ftrace_events/cpu" in field) print "core " field["/ftrace_events/cpu"] ":" notes
    if (!("/track_event/type" in field)) next

    track = "t" field["/track_event/track_uuid"]
    type = field["/track_event/type"]; time = field["/timestamp"]; name = field["/track_event/name"]
    if (!(track in tracks)) fail("a track with no descriptor")
    if ("/track_event/name_iid" in field) {
        if (!(field["/track_event/name_iid"] in names) || field["/sequence_flags"] != 2)
            fail("a name that is not interned")
        name = names[field["/track_event/name_iid"]]
    }
    if (type == "BEGIN" || type == "END") {
        if (time + 0 < last[track]) fail("a slice out of order")
        last[track] = time + 0
    }
    if (type == "BEGIN") open[track, ++depth[track]] = name notes " " time
    else if (type != "END") print tracks[track] ": " name notes " @" time
    else if (depth[track] < 1) fail("an end with no begin")
    else print tracks[track] ": " open[track, depth[track]--] "-" time
}
