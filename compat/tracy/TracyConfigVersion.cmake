# The headers are the union of Tracy's versions up to 0.14, so they are whichever one is asked for.
set(PACKAGE_VERSION 0.14.0)
if(PACKAGE_FIND_VERSION VERSION_LESS 0.15)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  if(PACKAGE_FIND_VERSION VERSION_GREATER 0)
    set(PACKAGE_VERSION ${PACKAGE_FIND_VERSION})
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()
