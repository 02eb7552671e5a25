/* Small files that claim to be huge, or that really are once unpacked. */
#ifndef LAPSE_TESTS_LIMITS_BOMBS_H
#define LAPSE_TESTS_LIMITS_BOMBS_H

/* Each writes a file at `path`. These are sound traces of very regular data. */
void write_frames_bomb(const char *path);
void write_allocations_bomb(const char *path);
void write_locks_bomb(const char *path);
void write_gaps_bomb(const char *path);
void write_flows_bomb(const char *path);
void write_texts_bomb(const char *path);
void write_call_paths_bomb(const char *path);
void write_open_zones_bomb(const char *path);
void write_names_bomb(const char *path);

/* These have the right checksums, and the largest sizes, counts and ids. */
void write_false_trace(const char *path);
void write_false_prof(const char *path);

/* Packs `head`, and then `piece` again and again, up to about `megabytes`. */
void write_gzip_bomb(const char *path, const char *head, const char *piece, unsigned megabytes);

#endif
