# Each .c file here is one libFuzzer target, which scripts/fuzz builds and runs. Other builds only
# compile them, so that they are checked with the rest.
option(KILN_FUZZ "Link the fuzz targets, which needs Clang" OFF)

add_library(fuzz_harness OBJECT harness/harness.c)
target_link_libraries(fuzz_harness PUBLIC kiln_compile kiln_grid kiln_picture)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    get_filename_component(name "${source}" NAME_WE)
    if(KILN_FUZZ)
        add_executable(fuzz_${name} "${source}")
    else()
        add_library(fuzz_${name} OBJECT "${source}")
    endif()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_harness)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_options(fuzz_scan PRIVATE LINKER:--wrap=stat64)
