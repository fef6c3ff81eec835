# The test driver: only for faults, and for features that no real driver here has.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_library(test_faults MODULE faults.c layer.c)
add_library(test_platforms MODULE platforms.c)
add_library(test_sharing MODULE sharing.c layer.c)

# The same platforms, in a driver that cannot find a library that it links.
add_library(test_dependency SHARED dependency.c)
add_library(test_dependent MODULE platforms.c)
target_link_libraries(test_dependent PRIVATE test_dependency)
target_link_options(test_dependent PRIVATE LINKER:--no-as-needed)
set_target_properties(test_dependent PROPERTIES SKIP_BUILD_RPATH ON)
kiln_add_test(driver/location DRIVERLESS kiln_loader)
add_dependencies(test_driver_location test_dependent)

kiln_add_test(driver/nvidia_cache DRIVERLESS kiln_driver)
