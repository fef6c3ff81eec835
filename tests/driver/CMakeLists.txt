# The test driver: only for faults, and for features that no real driver here has.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_library(test_faults MODULE faults.c layer.c)
add_library(test_platforms MODULE platforms.c)
add_library(test_sharing MODULE sharing.c layer.c)
