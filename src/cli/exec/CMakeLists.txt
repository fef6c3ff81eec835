target_sources(kiln_cli PRIVATE ../exec.c child.c drivers.c environment.c inspect.c swap.c)
target_compile_definitions(kiln_cli PRIVATE SYSTEM_LOADER_FOLDER="${kiln_opencl_LIBDIR}")
target_link_libraries(kiln_cli PRIVATE PkgConfig::kiln_sodium)

add_library(kiln-auditor MODULE auditor.c inspect.c
    ../../base/ascii.c ../../base/buffer.c ../../base/printable.c
    ../../os/auditor.c ../../os/process.c)
target_include_directories(kiln-auditor PRIVATE "${PROJECT_SOURCE_DIR}/src")
set_target_properties(kiln-auditor PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:kiln>/kiln")
# A sanitizer's runtime cannot be loaded into an auditor's namespace.
target_compile_options(kiln-auditor PRIVATE -fno-sanitize=all)
target_link_options(kiln-auditor PRIVATE -fno-sanitize=all LINKER:--no-undefined)
add_dependencies(kiln_cli kiln-auditor kiln-layer)
