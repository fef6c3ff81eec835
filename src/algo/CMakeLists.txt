# Part of libkiln, but written on its public API, except for the tuner's fingerprints.
target_link_libraries(kiln PRIVATE m)
target_sources(kiln PRIVATE tuning_cases.c)
add_subdirectory(common)
add_subdirectory(filter)
add_subdirectory(matrix)
add_subdirectory(primitives)
add_subdirectory(solve)
add_subdirectory(tune)
