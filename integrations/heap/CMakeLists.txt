lapse_add_preload(lapse_heap lapse-heap allocator.c malloc.c mappings.c recording.c redirect.c
                  sampling.c)
