#include "kinds/zones/routes/replies.h"

#include "kinds/zones/columns.h"
#include "kinds/zones/details.h"
#include "kinds/zones/tree/subtree.h"
#include "query/table.h"

#include <inttypes.h>
#include <stdlib.h>

void lp_reply_place_members(lp_request *request, const lapse_zone *zone) {
    lp_reply_columns(request, lp_table_named("zones")->columns, zone,
                     "track=thread depth begin=start_ns end=end_ns");
}

void lp_reply_place(lp_request *request, const char *key, const lapse_zone *zone) {
    if (!zone->track) {
        lp_json_null(&request->reply, key);
        return;
    }
    lp_json_begin_object(&request->reply, key);
    lp_reply_place_members(request, zone);
    lp_json_end_object(&request->reply);
}

void lp_reply_zone_members(lp_request *request, const lapse_zone *zone) {
    lp_json *json = &request->reply;
    const lapse_zone_notes *notes = zone->notes;
    lp_reply_place_members(request, zone);
    lp_reply_columns(request, lp_table_named("zones")->columns, zone,
                     "site=@site_id self_ns discarded_children_ns");
    lp_json_text(json, "name", lp_zone_name(request->trace, zone));
    lp_json_text(json, "text", notes ? notes->text : lp_text_of(""));
    if (notes && notes->has_value)
        lp_reply_wide(request, "value", "%" PRId64, notes->value);
    else
        lp_json_null(json, "value");
    lp_json_uint(json, "color", notes ? notes->color : 0);
    lp_json_uint(json, "flags", zone->flags);
}

static void reply_subtree(lp_request *request, const lp_subtree *subtree, size_t path_length,
                          void (*reply_id)(lp_request *request, const char *key, lapse_id id)) {
    lp_json *json = &request->reply;
    lp_named_ids sites = {0};
    lp_picked_columns figures = lp_pick_columns(lp_tree_columns, "=name =count =total_ns =self_ns");
    lp_picked_columns partial =
        lp_pick_columns(lp_tree_columns, "=partial_total_ns =partial_self_ns");
    lp_json_int(json, "total_ns", subtree->weight);
    lp_json_begin_array(json, "nodes");
    for (size_t i = 0; i < subtree->count; i++) {
        const lp_tree_node *node = subtree->nodes[i].node;
        lp_json_begin_array(json, NULL);
        lp_json_uint(json, NULL, node->depth - path_length);
        lp_reply_picked(request, &figures, node);
        lp_json_uint(json, NULL, subtree->nodes[i].children);
        if (node->partial.count)
            lp_reply_picked(request, &partial, node);
        lp_json_end_array(json);
        sites.failed |= !lp_map_insert(&sites.ids, node->site); /* function 0 has a name too */
    }
    lp_json_end_array(json);
    lp_reply_named_ids(request, "sites", &sites, reply_id);
}

void lp_reply_tree_members(lp_request *request, const lp_tree *tree, bool bottom_up, unsigned kinds,
                           void (*reply_id)(lp_request *request, const char *key, lapse_id id)) {
    lapse_id path[LAPSE_MAX_DEPTH];
    lp_subtree_request part = {.bottom_up = bottom_up, .path = path};
    part.path_length = lp_optional_ids(request, "path", kinds, path, LAPSE_MAX_DEPTH);
    part.parts = lp_required_int(request, "parts", 1, INT64_MAX);
    lp_subtree subtree;
    if (lp_request_failed(request) ||
        !lp_request_check(request, lp_subtree_select(tree, &part, &subtree)))
        return;
    reply_subtree(request, &subtree, part.path_length, reply_id);
    free(subtree.nodes);
}

bool lp_required_bottom_up(lp_request *request) {
    static const char *const directions[] = {"top_down", "bottom_up", NULL};
    return lp_required_choice(request, "direction", directions);
}
