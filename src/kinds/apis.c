/* This list is apart from that of kinds.c so that only a program that serves links the server. */
#include "server/api.h"

extern const lp_api lp_trace_api, lp_series_api, lp_source_api, lp_sql_api, lp_jobs_api,
    lp_memos_api, lp_live_api, lp_saving_api, lp_report_api;
#define LP_REGISTER(name) extern const lp_api lp_##name##_api;
#include "kinds/kinds.def"

const lp_api *const lp_apis[] = {
#define LP_REGISTER(name) &lp_##name##_api,
#include "kinds/kinds.def"
    &lp_trace_api, &lp_series_api, &lp_source_api, &lp_sql_api,    &lp_jobs_api,
    &lp_memos_api, &lp_live_api,   &lp_saving_api, &lp_report_api, NULL};
