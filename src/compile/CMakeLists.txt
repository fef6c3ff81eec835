kiln_add_part(compile SOURCES build.c fetch.c hit.c miss.c
    USES kiln_driver kiln_remote kiln_trace)
add_subdirectory(finish)
add_subdirectory(key)
add_subdirectory(native)
