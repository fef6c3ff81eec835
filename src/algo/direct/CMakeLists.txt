kiln_add_part(direct SOURCES direct.c fill.c host_matrix.c matching.c refine.c USES kiln_base m)
if(KILN_DIRECT)
    target_sources(kiln_direct PRIVATE lapack.c superlu.c)
    # Only the headers: the library is loaded when it is first needed.
    target_include_directories(kiln_direct SYSTEM PRIVATE "${KILN_SUPERLU_INCLUDE_DIR}")
else()
    target_sources(kiln_direct PRIVATE absent.c)
endif()
target_link_libraries(kiln PRIVATE kiln_direct)
