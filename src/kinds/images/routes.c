#include "server/routes/routes.h"
#include "kinds/images/image.h"
#include "query/table.h"
#include "store/owners.h"

/* An image is given after its frame has begun, and after those of the frames before. */
static void route_frame_image(lp_request *request) {
    lapse_id set = lp_required_id(request, "set", LP_KIND(FRAME_SET));
    uint64_t number = (uint64_t)lp_required_int(request, "number", 0, INT64_MAX);
    int64_t begin = lp_required_time(request, "begin");
    if (lp_request_failed(request))
        return;
    lapse_event_cursor *events = lapse_events_open(
        request->trace, LAPSE_FAMILY_IMAGES, lp_process_of(request->trace, set), begin, INT64_MAX);
    if (!lp_request_check(request, events))
        return;
    const lapse_event *image;
    while ((image = lapse_events_next(events)) &&
           (image->number < number || !lp_image_is_sound(image)))
        ;
    if (image && image->subject == set)
        lp_reply_columns(request, lp_table_named("frame_images")->columns, image,
                         "frame width height jpeg");
    lapse_events_close(events);
}

static void list_sets_with_images(lp_request *request, const lapse_definition *set) {
    if (!*set->name &&
        lapse_trace_count_events(request->trace, set->parent, LAPSE_EVENT_FRAME_IMAGE)) {
        lp_begin_definition(&request->reply, set);
        lp_json_end_object(&request->reply);
    }
}

static const lp_route routes[] = {LP_GET("frames/image", route_frame_image, QUICK), {0}};

const lp_api lp_images_api = {
    .routes = routes,
    .listed = {"sets_with_images", LAPSE_DEFINES_FRAME_SET, list_sets_with_images}};
