add_library(test_fixture STATIC fixture.c)
target_link_libraries(test_fixture PUBLIC test_support kiln Threads::Threads ${CMAKE_DL_LIBS})

foreach(name bounds device launch live object open program shared sizes two_devices typedefs)
    kiln_add_test(runtime/${name} test_fixture)
endforeach()
add_dependencies(test_runtime_device test_platforms)

set(KILN_TEST_DRIVER_CACHE "${PROJECT_BINARY_DIR}/driver-cache" CACHE PATH
    "Where PoCL keeps the solver's and the filter's kernels between tests")
add_library(test_group STATIC group.c oclgrind.c)
target_link_libraries(test_group PUBLIC test_fixture)
target_compile_definitions(test_group PRIVATE DRIVER_CACHE="${KILN_TEST_DRIVER_CACHE}")
