# What is installed beside the program, and the packages that hold it all.

# The program writes its own man pages, so a cross build has them only with an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(OUTPUT man1/lapse.1
    COMMAND ${CMAKE_COMMAND} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
            -DLAPSE=$<TARGET_FILE:lapse_cli> -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/man1
            -P ${CMAKE_CURRENT_SOURCE_DIR}/write_man_pages.cmake
    DEPENDS lapse_cli write_man_pages.cmake
    COMMENT "Writing the man pages"
    VERBATIM)
  add_custom_target(lapse_man_pages ALL DEPENDS man1/lapse.1)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 TYPE MAN)
endif()

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES completion/lapse.bash DESTINATION ${data}/bash-completion/completions RENAME lapse)
install(FILES completion/lapse.zsh DESTINATION ${data}/zsh/site-functions RENAME _lapse)
install(FILES completion/lapse.fish DESTINATION ${data}/fish/vendor_completions.d)

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/lapse)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${documents})
install(DIRECTORY ../docs DESTINATION ${documents})
# The code of these is in the program: RapidJSON is only headers, and libiberty is static.
install(FILES /usr/share/doc/libiberty-dev/copyright DESTINATION ${documents}
        RENAME LICENSE-libiberty.txt OPTIONAL)
install(FILES /usr/share/doc/rapidjson-dev/copyright DESTINATION ${documents}
        RENAME LICENSE-RapidJSON.txt OPTIONAL)
get_target_property(viewer lapse_assets LAPSE_VIEWER)
if(viewer)
  install(FILES ${viewer}/licenses.txt DESTINATION ${documents} RENAME LICENSE-viewer.txt)
endif()

if(NOT lapse_top_level OR CMAKE_VERSION VERSION_LESS 3.19)
  return()
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME lapse)
set(CPACK_PACKAGE_CONTACT "The Lapse authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "real-time instrumenting profiler")
set(CPACK_PACKAGE_FILE_NAME lapse-${Lapse_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

# Whatever links with MPI is a .deb of its own, so that the main one does not depend on that.
get_cmake_property(CPACK_COMPONENTS_ALL COMPONENTS)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME lapse)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS "libzstd-dev, pkg-config")
set(CPACK_DEBIAN_UNSPECIFIED_DESCRIPTION
    "The recorder, the viewer and the commands, with the client's libraries and headers.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "lapse (= ${Lapse_VERSION})")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The parts of Lapse that are linked with MPI.")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME lapse-${Lapse_VERSION}-source)
set(CPACK_SOURCE_INSTALLED_DIRECTORIES ${viewer} /viewer/prebuilt)
set(CPACK_SOURCE_IGNORE_FILES "")

set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/choose_stage.cmake)
set(CPACK_LAPSE_SOURCE ${Lapse_SOURCE_DIR})
set(CPACK_LAPSE_VIEWER ${viewer})
set(CPACK_LAPSE_LIBDIR ${CMAKE_INSTALL_LIBDIR})
include(CPack)
