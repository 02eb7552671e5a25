/* Name patterns that give sites a status, a threshold or a budget.
 *
 * Rules are only added or given new values, and each site keeps the result in its state, so a
 * begin never looks at them. The program and a recorder may both set rules while sites are being
 * defined. */
#include "pool.h"

#include "../../base/notation.h"

#include <errno.h>
#include <string.h>

static uint32_t rules_in_use(const lp_pool *pool) {
    uint32_t count = LP_LOAD(&pool->rule_count);
    return count < LP_MAX_RULES ? count : (uint32_t)LP_MAX_RULES;
}

static void apply_rules(lp_pool *pool, lp_record *site) {
    int64_t value[LP_RULE_KINDS] = {site->site.status, -1, -1};
    uint64_t order[LP_RULE_KINDS] = {0, 0, 0};
    for (uint32_t i = 0; i < rules_in_use(pool); i++) {
        lp_rule *rule = &pool->rules[i];
        if (!LP_LOAD(&rule->is_ready) ||
            !lp_pattern_matches(rule->pattern, lp_record_name(site), site->sizes[0]))
            continue;
        for (int kind = 0; kind < LP_RULE_KINDS; kind++) {
            uint64_t its_order = LP_LOAD(&rule->order[kind]);
            if (its_order > order[kind]) {
                order[kind] = its_order;
                value[kind] = LP_LOAD(&rule->value[kind]);
            }
        }
    }
    LP_POKE(&site->state.site.threshold_ns, value[LP_RULE_THRESHOLD]);
    LP_POKE(&site->state.site.budget_ns, value[LP_RULE_BUDGET]);
    bool has_limits = value[LP_RULE_THRESHOLD] >= 0 || value[LP_RULE_BUDGET] >= 0;
    int64_t state = value[LP_RULE_STATUS] << LP_SITE_STATUS_SHIFT;
    if (value[LP_RULE_STATUS] == LAPSE_OFF)
        state |= LP_SITE_STATE_OFF;
    else if (has_limits)
        state |= LP_SITE_STATE_HAS_LIMITS;
    LP_EXCHANGE(&pool->site_states[site->site.id % LP_MAX_RECORDS], (uint8_t)state);
}

/* Whoever stores last has seen every rule: if one came meanwhile, it judges again. */
void lp_pool_update_site_state(lp_pool *pool, lp_record *site) {
    uint64_t changes;
    do {
        changes = LP_LOAD(&pool->rule_changes);
        apply_rules(pool, site);
    } while (changes != LP_LOAD(&pool->rule_changes));
}

static lp_rule *find_or_add_rule(lp_pool *pool, const char *pattern) {
    uint32_t count = rules_in_use(pool);
    for (uint32_t i = 0; i < count; i++)
        if (LP_LOAD(&pool->rules[i].is_ready) && strcmp(pool->rules[i].pattern, pattern) == 0)
            return &pool->rules[i];
    if (count == LP_MAX_RULES || (count = LP_ADD(&pool->rule_count, 1)) >= LP_MAX_RULES)
        return NULL;
    memcpy(pool->rules[count].pattern, pattern, strlen(pattern) + 1);
    LP_EXCHANGE(&pool->rules[count].is_ready, 1);
    return &pool->rules[count];
}

int lp_pool_set_rule(lp_pool *pool, const char *pattern, lp_rule_kind kind, int64_t value) {
    if (!lp_pattern_is_valid(pattern) || strlen(pattern) >= LP_PATTERN_SIZE ||
        (kind == LP_RULE_STATUS && (value < 0 || value > LAPSE_FORCE_ON_WITHOUT_CHILDREN)))
        return EINVAL;
    lp_rule *rule = find_or_add_rule(pool, pattern);
    if (!rule)
        return ENOSPC;
    LP_EXCHANGE(&rule->value[kind], value);
    LP_EXCHANGE(&rule->order[kind], LP_ADD(&pool->rule_changes, 1) + 1);
    LP_ADD(&pool->rule_changes, 1);
    uint32_t last = LP_LOAD(&pool->last_record);
    for (lapse_id id = 1; id <= last && id < LP_MAX_RECORDS; id++) {
        lp_record *site = lp_pool_record(pool, id, LP_RECORD_SITE);
        if (site && lp_pattern_matches(pattern, lp_record_name(site), site->sizes[0]))
            lp_pool_update_site_state(pool, site);
    }
    return 0;
}
