/* The program that the page's examples are about. */
#define poll_events() 0
#define run_query() ((void)0)
#define play_level() ((void)0)

static const int budget_ns = 1000, depth = 1;
