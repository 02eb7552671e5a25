/* All of TracyClient without TRACY_ENABLE. It is still a real library, because projects set private
 * options on it, and ISO C wants a declaration in every file. */
typedef int lapse_tracy_is_disabled;
