/* What the public macros expand to. Not part of the contract. */
#ifndef LAPSE_DETAIL_MACROS_H
#define LAPSE_DETAIL_MACROS_H

#define LAPSE_DETAIL_UNIQUE LAPSE_DETAIL_JOIN(lapse_zone_, __COUNTER__)

/* For an id that threads cache. MSVC's volatile acquires and releases, on x64. */
#ifdef LAPSE_DETAIL_GNU
#define LAPSE_DETAIL_LOAD_ID(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define LAPSE_DETAIL_STORE_ID(place, id) __atomic_store_n(place, id, __ATOMIC_RELEASE)
#else
#define LAPSE_DETAIL_LOAD_ID(place) (*(const volatile lapse_id *)(place))
#define LAPSE_DETAIL_STORE_ID(place, id) (*(volatile lapse_id *)(place) = (id))
#endif

#ifdef LAPSE_ENABLE

#define LAPSE_DETAIL_SITE(variable, name, color, status) \
    static lapse_site variable = {name, __func__, __FILE__, LAPSE_DETAIL_LINE, color, status, 0, 0}

#define LAPSE_DETAIL_EXPLICIT(z, begin) lapse_token z = begin

#ifdef __cplusplus
struct lapse_detail_guard {
    const lapse_token &zone;
    LAPSE_DETAIL_MEMBER explicit lapse_detail_guard(const lapse_token &token) : zone(token) {}
    LAPSE_DETAIL_MEMBER ~lapse_detail_guard() { lapse_end(zone); }
    lapse_detail_guard(const lapse_detail_guard &) = delete;
    lapse_detail_guard &operator=(const lapse_detail_guard &) = delete;
};
#define LAPSE_DETAIL_SCOPED(z, begin) \
    lapse_token z = begin;            \
    const lapse_detail_guard LAPSE_DETAIL_JOIN(z, _lapse_guard)(z)
#elif defined(LAPSE_DETAIL_GNU)
LAPSE_DETAIL_INLINE void lapse_detail_end_scope(const lapse_token *zone) {
    lapse_end(*zone);
}
#define LAPSE_DETAIL_SCOPED(z, begin) \
    lapse_token z __attribute__((cleanup(lapse_detail_end_scope), unused)) = begin
#else
/* This compiler's C cannot act at the end of a scope. The error names the way out. */
#define LAPSE_DETAIL_SCOPED(z, begin) lapse_token z = scoped_zones_need_cpp_so_use_LAPSE_BEGIN
#endif

#define LAPSE_DETAIL_SITE_OF(z) LAPSE_DETAIL_JOIN(z, _lapse_site)

#define LAPSE_DETAIL_ZONE(form, z, name, color, status, active)      \
    LAPSE_DETAIL_SITE(LAPSE_DETAIL_SITE_OF(z), name, color, status); \
    LAPSE_DETAIL_##form(z, (active) ? lapse_begin(&LAPSE_DETAIL_SITE_OF(z)) : 0)

#define LAPSE_DETAIL_IF_SLOWER(form, z, name, threshold_ns) \
    LAPSE_SITE(LAPSE_DETAIL_SITE_OF(z), name);              \
    LAPSE_DETAIL_##form(z, lapse_begin_if_slower(&LAPSE_DETAIL_SITE_OF(z), threshold_ns))

#define LAPSE_DETAIL_RENAMED(form, z, name, threshold_ns, slow_name)                             \
    LAPSE_SITE(LAPSE_DETAIL_SITE_OF(z), name);                                                   \
    LAPSE_SITE(LAPSE_DETAIL_JOIN(z, _lapse_slow_site), slow_name);                               \
    LAPSE_DETAIL_##form(z, lapse_begin_renamed_if_slower(&LAPSE_DETAIL_SITE_OF(z), threshold_ns, \
                                                         &LAPSE_DETAIL_JOIN(z, _lapse_slow_site)))

#define LAPSE_DETAIL_DISCARDABLE(form, z, name) \
    LAPSE_SITE(LAPSE_DETAIL_SITE_OF(z), name);  \
    LAPSE_DETAIL_##form(z, lapse_begin_discardable(&LAPSE_DETAIL_SITE_OF(z)))

#define LAPSE_DETAIL_WITH_SITE(name, statement) \
    do {                                        \
        LAPSE_SITE(lapse_detail_here, name);    \
        statement;                              \
    } while (0)

/* The "" refuses a name that is not a literal, which the cache would get wrong. The acquire pairs
 * with the release beside it, and shows this thread the definition that another one made. */
#define LAPSE_DETAIL_WITH_ID(kind, name, statement)                           \
    do {                                                                      \
        static lapse_id lapse_detail_cache;                                   \
        lapse_id lapse_detail_id = LAPSE_DETAIL_LOAD_ID(&lapse_detail_cache); \
        if (!lapse_detail_id) {                                               \
            lapse_detail_id = lapse_##kind##_define("" name);                 \
            LAPSE_DETAIL_STORE_ID(&lapse_detail_cache, lapse_detail_id);      \
        }                                                                     \
        statement;                                                            \
    } while (0)

#else

#define LAPSE_DETAIL_SITE(variable, name, color, status) \
    static lapse_site variable LAPSE_DETAIL_UNUSED
#define LAPSE_DETAIL_NO_ZONE(z, argument) \
    lapse_token z LAPSE_DETAIL_UNUSED = (LAPSE_DETAIL_MENTION(argument), 0u)
#define LAPSE_DETAIL_ZONE(form, z, name, color, status, active) LAPSE_DETAIL_NO_ZONE(z, !(active))
#define LAPSE_DETAIL_IF_SLOWER(form, z, name, threshold_ns) LAPSE_DETAIL_NO_ZONE(z, threshold_ns)
#define LAPSE_DETAIL_RENAMED(form, z, name, threshold_ns, slow_name) \
    LAPSE_DETAIL_NO_ZONE(z, threshold_ns)
#define LAPSE_DETAIL_DISCARDABLE(form, z, name) LAPSE_DETAIL_NO_ZONE(z, 0)
#define LAPSE_DETAIL_WITH_SITE(name, statement) \
    do {                                        \
        LAPSE_SITE(lapse_detail_here, name);    \
        statement;                              \
    } while (0)
#define LAPSE_DETAIL_WITH_ID(kind, name, statement) \
    do {                                            \
        const lapse_id lapse_detail_id = 0;         \
        statement;                                  \
    } while (0)

#endif

#endif
