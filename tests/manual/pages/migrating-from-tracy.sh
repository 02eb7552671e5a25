# shellcheck shell=bash
printf '#include <tracy/Tracy.hpp>\nint main() { ZoneScoped; FrameMark; }\n' >main.cpp
