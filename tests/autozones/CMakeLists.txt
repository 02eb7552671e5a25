set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
file(GLOB_RECURSE headers ${Lapse_SOURCE_DIR}/include/lapse/*.h)

# add_instrumented(NAME SOURCE COMPILER LEVEL LIBRARY): what the hooks see depends on the compiler
# and the optimisation, so these are compiled apart from the build's own settings.
function(add_instrumented name source compiler level library)
  add_custom_command(OUTPUT ${name}.o DEPENDS ${programs}/${source} ${programs}/scenarios.h ${headers}
    COMMAND ${compiler} -${level} -finstrument-functions -fPIE -Wall -Wextra -D_GNU_SOURCE
            -DLAPSE_ENABLE -I${Lapse_SOURCE_DIR}/include -c ${programs}/${source} -o ${name}.o)
  add_executable(autozones_${name} ${name}.o)
  set_target_properties(autozones_${name} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE CXX)
  target_link_libraries(autozones_${name} PRIVATE ${library} Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(test_autozones autozones_${name})
endfunction()

function(add_plugin name)
  add_library(autozones_${name} MODULE programs/plugin.c)
  set_target_properties(autozones_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  target_compile_options(autozones_${name} PRIVATE -finstrument-functions)
  target_compile_definitions(autozones_${name} PRIVATE WORK=work_of_${name})
  target_link_libraries(autozones_${name} PRIVATE ${ARGN})
  add_dependencies(test_autozones autozones_${name})
endfunction()

lapse_add_test(autozones SOURCES test_autozones.c LIBRARIES lapse_reader)
target_compile_definitions(test_autozones PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")

foreach(compiler gcc clang)
  find_program(LAPSE_TEST_${compiler} ${compiler} REQUIRED)
  add_instrumented(calls_${compiler}_O0 calls.c ${LAPSE_TEST_${compiler}} O0 Lapse::static)
  add_instrumented(calls_${compiler}_O2 calls.c ${LAPSE_TEST_${compiler}} O2 Lapse::lapse)
  add_instrumented(exceptions_${compiler}_O0 exceptions.cpp ${LAPSE_TEST_${compiler}} O0 Lapse::lapse)
  add_instrumented(exceptions_${compiler}_O2 exceptions.cpp ${LAPSE_TEST_${compiler}} O2 Lapse::static)
endforeach()
if(NOT LAPSE_SANITIZE) # which brings a malloc of its own
  add_instrumented(allocator allocator.c ${CMAKE_C_COMPILER} O2 Lapse::lapse)
  target_compile_definitions(test_autozones PRIVATE HAS_ALLOCATOR)
endif()

# Two of its files have one name, as in different folders.
configure_file(programs/twin.c other_twin.c COPYONLY)
add_executable(autozones_twins)
set_target_properties(autozones_twins PROPERTIES OUTPUT_NAME twins)
set(sources programs/twin.c programs/twin.c ${CMAKE_CURRENT_BINARY_DIR}/other_twin.c)
foreach(calls 1 2 3)
  list(POP_FRONT sources source)
  add_library(autozones_twin_${calls} OBJECT ${source})
  target_compile_options(autozones_twin_${calls} PRIVATE -finstrument-functions -DCALLS=${calls})
  target_link_libraries(autozones_twins PRIVATE autozones_twin_${calls})
endforeach()
target_link_libraries(autozones_twins PRIVATE Lapse::lapse)
add_dependencies(test_autozones autozones_twins)

add_plugin(one)
add_plugin(two)
add_plugin(stripped -s)
add_plugin(linked Lapse::lapse)
add_executable(autozones_plugin_host programs/plugin_host.c)
set_target_properties(autozones_plugin_host PROPERTIES OUTPUT_NAME plugin_host)
target_link_libraries(autozones_plugin_host PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_autozones autozones_plugin_host)

set(autozones ${Lapse_SOURCE_DIR}/integrations/autozones)
lapse_add_test(autozones_tables SOURCES test_tables.c ${autozones}/elf_symbols.c
               ${autozones}/mappings.c ${autozones}/site_cache.c LIBRARIES lapse_format)
target_include_directories(test_autozones_tables PRIVATE ${Lapse_SOURCE_DIR}/integrations)
target_compile_definitions(test_autozones_tables PRIVATE
                           PLUGIN="$<TARGET_FILE:autozones_one>")
add_dependencies(test_autozones_tables autozones_one)
