lapse_add_preload(lapse_locks lapse-locks conditions.c contention.c mutexes.c names.c rwlocks.c)
