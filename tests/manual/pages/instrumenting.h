/* The program that the page's examples are about. */
#include <lapse/pthread.h>
#include <stdbool.h>

#ifdef __cplusplus
#include <shared_mutex>
#endif

#define read_input() ((void)0)
#define parse_input() ((void)0)
#define run_script_function() ((void)0)
#define switch_to(job) ((void)(job))
#define mix() ((void)0)
#define draw_overlay(last, longest, mean) ((void)((last) + (longest) + (mean)))
#define step() (running = false)
#define queue_is_empty() false

static const char *kind = "level", *path = "one.map", *function_name = "think",
                  *script_path = "squad.js", *url = "/", *text = "no such asset";
static bool cached, paused, running = true;
static int bytes = 64, count = 3, line = 7, heap_bytes = 1024;
static size_t size = 64;
static float position[3];
static void *job = &count, *handle = &bytes;
static pthread_cond_t queue_filled = PTHREAD_COND_INITIALIZER;
static struct { lapse_span span; } request[1];
#define submitted_at (lapse_now() - 1000000)
