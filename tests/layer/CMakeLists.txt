# Programs that know nothing of Kiln, under its layer.

add_executable(layer_trace_program trace_program.c)
target_link_libraries(layer_trace_program PRIVATE PkgConfig::opencl Threads::Threads)
set_target_properties(layer_trace_program PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
kiln_add_test(layer/trace kiln PkgConfig::jansson)
add_dependencies(test_layer_trace kiln-layer layer_trace_program kiln_cli)
target_compile_definitions(test_layer_trace PRIVATE
    LAYER_PATH="$<TARGET_FILE:kiln-layer>" PROGRAM_PATH="$<TARGET_FILE:layer_trace_program>")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(test_plain plain.c)
set_target_properties(test_plain PROPERTIES OUTPUT_NAME plain)
target_link_libraries(test_plain PRIVATE PkgConfig::opencl Threads::Threads)

add_executable(test_reloader reloader.c)
set_target_properties(test_reloader PROPERTIES OUTPUT_NAME reloader)
target_link_libraries(test_reloader PRIVATE PkgConfig::opencl)

add_executable(test_caller caller/builds.c caller/hazards.c caller/kernels.c caller/main.c
    caller/programs.c caller/queries.c)
set_target_properties(test_caller PROPERTIES OUTPUT_NAME caller)
target_link_libraries(test_caller PRIVATE PkgConfig::opencl)

add_library(test_layered STATIC layered.c)
target_link_libraries(test_layered PUBLIC test_scenario kiln_formats PkgConfig::opencl
    Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(test_layered kiln-layer test_plain)

foreach(name binaries caching containers leaks sequences threads)
    kiln_add_test(layer/${name} test_layered)
endforeach()
target_link_libraries(test_layer_containers PRIVATE kiln_driver)
kiln_add_test(layer/start DRIVERLESS test_layered)
target_sources(test_layer_leaks PRIVATE counted.c)
add_dependencies(test_layer_binaries test_reloader)
add_dependencies(test_layer_start test_fixed)
add_dependencies(test_layer_sequences test_caller)
target_compile_definitions(test_layer_sequences PRIVATE SPIRV_VENDORS="${KILN_SPIRV_VENDORS}"
    SPIRV_ASSEMBLER="$<$<BOOL:${SPIRV_ASSEMBLER}>:${SPIRV_ASSEMBLER}>")
