# Tracy's options. Each that is set becomes a macro for the programs that link TracyClient. Those in
# the second list change nothing in Lapse, but programs may test them.
set(lapse_tracy_switches TRACY_ON_DEMAND TRACY_NO_EXIT TRACY_MANUAL_LIFETIME
    TRACY_ALLOW_SHADOW_WARNING TRACY_NO_CALLSTACK TRACY_NO_CONTEXT_SWITCH TRACY_NO_SAMPLING
    TRACY_NO_SYSTEM_TRACING TRACY_SAMPLING_PROFILER_MANUAL_START)
list(APPEND lapse_tracy_switches
     TRACY_DEBUGINFOD TRACY_DELAYED_INIT TRACY_DISALLOW_HW_TIMER TRACY_FIBERS
     TRACY_IGNORE_MEMORY_FAULTS TRACY_LIBUNWIND_BACKTRACE TRACY_NO_BROADCAST
     TRACY_NO_CALLSTACK_INLINES TRACY_NO_CODE_TRANSFER TRACY_NO_CRASH_HANDLER TRACY_NO_FRAME_IMAGE
     TRACY_NO_INTERNAL_MESSAGE TRACY_NO_VERIFY TRACY_NO_VSYNC_CAPTURE TRACY_ONLY_IPV4
     TRACY_ONLY_LOCALHOST TRACY_SYMBOL_OFFLINE_RESOLVE TRACY_TIMER_FALLBACK)
set(lapse_tracy_numbers TRACY_CALLSTACK TRACY_PORT TRACY_DATA_PORT TRACY_SAMPLING_HZ)

function(lapse_tracy_definitions result)
  set(definitions)
  if(TRACY_ENABLE)
    list(APPEND definitions TRACY_ENABLE LAPSE_ENABLE)
  endif()
  foreach(name ${lapse_tracy_switches} ${lapse_tracy_numbers})
    if(name IN_LIST lapse_tracy_numbers AND "${${name}}" MATCHES "^[0-9]+$")
      list(APPEND definitions ${name}=${${name}})
    elseif(${name} AND (name IN_LIST lapse_tracy_switches OR name STREQUAL "TRACY_CALLSTACK"))
      list(APPEND definitions ${name})
    endif()
  endforeach()
  set(${result} ${definitions} PARENT_SCOPE)
endfunction()
