/* The program that the page's examples are about. */
#define reset_later(world) ((void)(world))
#define simulate(world, bodies) ((void)(bodies))

static void *world;
