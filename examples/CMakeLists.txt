find_file(LAPSE_DUKTAPE_SOURCE duktape.c PATHS /usr/share/duktape DOC "Duktape as one C file")
if(NOT LAPSE_DUKTAPE_SOURCE)
  message(FATAL_ERROR "The example needs duktape.c. Install duktape-dev, set LAPSE_DUKTAPE_SOURCE, "
                      "or set LAPSE_BUILD_EXAMPLES=OFF.")
endif()
get_filename_component(duktape_folder ${LAPSE_DUKTAPE_SOURCE} DIRECTORY)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)

# Third-party code as it comes: this one flag gives each of its functions a zone.
add_library(example_duktape OBJECT ${LAPSE_DUKTAPE_SOURCE})
target_compile_options(example_duktape PRIVATE -finstrument-functions -g0 -w)
target_include_directories(example_duktape SYSTEM PUBLIC ${duktape_folder})

add_executable(lapse_example_game game/database.c game/jobs.c game/main.c game/scripts.c
               game/world.c)
lapse_configure_target(lapse_example_game)
set_target_properties(lapse_example_game PROPERTIES OUTPUT_NAME game)
target_link_libraries(lapse_example_game PRIVATE Lapse::lapse example_duktape PkgConfig::SQLITE
                      Threads::Threads m)

if(MPI_C_FOUND)
  find_package(OpenMP COMPONENTS C)
endif()
if(OpenMP_C_FOUND)
  add_executable(lapse_example_stencil stencil/stencil.c)
  lapse_configure_target(lapse_example_stencil)
  set_target_properties(lapse_example_stencil PROPERTIES OUTPUT_NAME stencil)
  target_link_libraries(lapse_example_stencil PRIVATE Lapse::lapse MPI::MPI_C OpenMP::OpenMP_C m)
endif()

if(OpenMP_C_FOUND AND TARGET Lapse::fortran)
  find_package(MPI COMPONENTS Fortran)
  find_package(OpenMP COMPONENTS Fortran)
endif()
if(MPI_Fortran_HAVE_F08_MODULE AND OpenMP_Fortran_FOUND)
  add_executable(lapse_example_poisson poisson/poisson.f90)
  set_target_properties(lapse_example_poisson PROPERTIES OUTPUT_NAME poisson)
  target_compile_options(lapse_example_poisson PRIVATE
    "$<$<Fortran_COMPILER_ID:GNU>:-std=f2008;-Wall;-Wextra>" $<$<BOOL:${LAPSE_WERROR}>:-Werror>)
  target_link_libraries(lapse_example_poisson PRIVATE Lapse::fortran MPI::MPI_Fortran
                        OpenMP::OpenMP_Fortran)
endif()

pkg_check_modules(RENDERER_GL IMPORTED_TARGET egl opengl)
if(RENDERER_GL_FOUND)
  add_executable(lapse_example_renderer renderer/renderer.c)
  lapse_configure_target(lapse_example_renderer)
  set_target_properties(lapse_example_renderer PROPERTIES OUTPUT_NAME renderer)
  target_link_libraries(lapse_example_renderer PRIVATE Lapse::lapse PkgConfig::RENDERER_GL)
endif()
