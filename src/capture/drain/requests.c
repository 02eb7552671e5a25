/* The drain's side of the calls in lapse/control.h and lapse/live.h that need it. */
#include "../listen/listener.h"
#include "../outputs/flight.h"
#include "../sampling/sampler.h"
#include "source.h"

#include <errno.h>

bool lp_source_has_request(const lp_source *source) {
    const lp_drain_request *request = &source->pool->request;
    /* Pairs with the exchange in the client's post_request, which publishes the request. */
    return !source->is_answering && LP_LOAD(&request->asked) != LP_LOAD(&request->answered);
}

void lp_answer_request(lp_pool *pool, int error, uint64_t number) {
    uint32_t asked = LP_LOAD(&pool->request.asked);
    LP_POKE(&pool->answers[asked % LP_KEPT_ANSWERS].error, error);
    LP_POKE(&pool->answers[asked % LP_KEPT_ANSWERS].number, number);
    LP_EXCHANGE(&pool->request.answered, asked); /* pairs with await_answer */
    lp_os_wake(&pool->request.answered);
}

static int start_file(lp_source *source, const char *path, bool overwrite) {
    lp_os_file file;
    int error = source->started_file ? EBUSY : lp_os_create_file(&file, path, overwrite);
    if (error)
        return error;
    lp_file_identity identity = {source->now, 0};
    source->started_file = lp_file_output_open(source->drain, &file, &identity);
    if (source->started_file)
        return 0;
    lp_os_close_file(&file);
    return ENOMEM;
}

void lp_source_serve_request(lp_source *source) {
    lp_pool *pool = source->pool;
    lp_drain *drain = source->drain;
    lp_drain_request request = pool->request;
    request.text[sizeof request.text - 1] = '\0';
    int error = 0;
    switch (request.kind) {
    case LP_REQUEST_START:
        error = start_file(source, request.text, request.number != 0);
        break;
    case LP_REQUEST_FLUSH:
        lp_drain_flush(source->drain, LP_FLUSH_ASKED);
        error = lp_drain_flush_outputs(source->drain);
        break;
    case LP_REQUEST_STOP:
        error = lp_close_source_file(&source->started_file, &request.number);
        break;
    case LP_REQUEST_FLIGHT:
        error = lp_flight_start(source->drain, request.number, source->now);
        break;
    case LP_REQUEST_SNAPSHOT:
        error = lp_flight_snapshot_on_request(source, request.text);
        if (!error)
            return;
        break;
    case LP_REQUEST_LISTEN:
        error = lp_listener_start_on_request(source, request.text, (unsigned)request.number);
        break;
    case LP_REQUEST_STOP_LISTENING:
        lp_listener_stop(source);
        lp_listener_settle(source);
        break;
    case LP_REQUEST_SAMPLING:
        error = lp_sampler_change(source->drain, (lp_sampling_part)(request.number >> 32 & 3),
                                  (uint32_t)request.number);
        break;
    case LP_REQUEST_SWITCHES:
        error = lp_source_add_switches(source, &request);
        break;
    case LP_REQUEST_FINISH:
        lp_drain_remove_source(source, 0);
        break;
    default:
        error = ENOSYS;
        break;
    }
    /* So that whoever has started an output is sampled from the moment that the call returns. */
    lp_sampler_step(drain->sampler);
    lp_answer_request(pool, error, request.number);
}
