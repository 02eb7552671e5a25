# Each layer may use only those listed before it.
add_subdirectory(format)
