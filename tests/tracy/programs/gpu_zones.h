// The ten zone macros of one API. What goes before a zone's name differs between them.
#define ZONES(api, where)                                               \
    {                                                                   \
        CALL(api##Zone, IN_##where "zone");                             \
        { CALL(api##ZoneC, IN_##where "zone", 1); }                     \
        { CALL(api##ZoneS, IN_##where "zone", 4); }                     \
        { CALL(api##ZoneCS, IN_##where "zone", 1, 4); }                 \
        CALL(api##NamedZone, IN_##where##_AS(a), "zone", true);         \
        CALL(api##NamedZoneC, IN_##where##_AS(b), "zone", 1, true);     \
        CALL(api##NamedZoneS, IN_##where##_AS(c), "zone", 4, true);     \
        CALL(api##NamedZoneCS, IN_##where##_AS(d), "zone", 1, 4, true); \
        CALL(api##ZoneTransient, IN_##where##_AS(e), "zone", true);     \
        CALL(api##ZoneTransientS, IN_##where##_AS(f), "zone", 4, true); \
    }
#define CALL(macro, ...) macro(__VA_ARGS__)
#define IN_THREAD
#define IN_THREAD_AS(var) var
#define IN_CONTEXT context,
#define IN_CONTEXT_AS(var) context, var
#define IN_COMMANDS context, commands,
#define IN_COMMANDS_AS(var) context, var, commands
