# Debian's ways: compressed man pages, a copyright file, and the folder that its zsh searches.
set(share ${CPACK_TEMPORARY_DIRECTORY}/Unspecified/usr/share)
file(GLOB pages ${share}/man/man1/*.1)
if(pages)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()
file(CREATE_LINK LICENSE ${share}/doc/lapse/copyright SYMBOLIC)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
