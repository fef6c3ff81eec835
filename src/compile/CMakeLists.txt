kiln_add_part(compile SOURCES build.c hit.c sharing.c
    USES kiln_driver kiln_remote kiln_trace)
add_subdirectory(finish)
add_subdirectory(key)
add_subdirectory(native)
