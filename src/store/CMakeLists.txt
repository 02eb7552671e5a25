add_library(lapse_store STATIC
            budget.c
            cache.c
            calls.c
            checkpoint.c
            child_time.c
            clocks.c
            damage.c
            data_end.c
            definitions.c
            demangle.c
            discards.c
            event_cursor.c
            extent.c
            fetch.c
            file.c
            load.c
            open.c
            owners.c
            progress.c
            recognise.c
            scanner.c
            share.c
            spells.c
            stacks.c
            standing.c
            streams.c
            stretches.c
            summarise.c
            timeline.c
            totals.c
            walk.c
            workspace.c
            zone_cursor.c)
lapse_configure_target(lapse_store)
# Of GCC's C++ runtime, which is a static library, only the demangler gets linked, and that
# must not show among a shared library's exports.
target_link_libraries(lapse_store PUBLIC lapse_format PRIVATE Threads::Threads supc++)
target_link_options(lapse_store INTERFACE LINKER:--exclude-libs,libsupc++.a)
