# Writes OUTPUT, a C file that defines the table of assets.h from the list FILES.

set(type_of.html "text/html; charset=utf-8")
set(type_of.js "text/javascript; charset=utf-8")
set(type_of.css "text/css; charset=utf-8")
set(type_of.txt "text/plain; charset=utf-8")
set(type_of.svg "image/svg+xml")

set(code "#include \"server/assets.h\"\n")
set(table "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  get_filename_component(ending "${path}" LAST_EXT)
  string(MAKE_C_IDENTIFIER ${name} array)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
  # The added zero lets a file be empty.
  string(APPEND code "static const unsigned char ${array}[] = {\n${bytes}0};\n")
  string(APPEND table "{\"${name}\", \"${type_of${ending}}\", ${array}, sizeof ${array} - 1},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}const lp_asset lp_assets[] = {\n${table}{0}};\n")
