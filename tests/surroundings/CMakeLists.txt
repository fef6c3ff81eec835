# The cache in hostile places and in crowds. `habit` is the program under test, beside `answer`.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_executable(test_habit habit.c)
# A setgid copy finds libraries by an absolute path only.
set_target_properties(test_habit PROPERTIES OUTPUT_NAME habit BUILD_RPATH_USE_ORIGIN OFF)
target_link_libraries(test_habit PRIVATE kiln Threads::Threads)

add_executable(test_host host.c)
set_target_properties(test_host PROPERTIES OUTPUT_NAME host)
target_link_libraries(test_host PRIVATE kiln Threads::Threads)

add_executable(test_show_settings show_settings.c)
target_link_libraries(test_show_settings PRIVATE kiln_base)

# It is preloaded into shells too, which have no sanitizer's runtime.
add_library(test_disk MODULE disk.c)
target_compile_options(test_disk PRIVATE -fno-sanitize=all)
target_link_options(test_disk PRIVATE -fno-sanitize=all)

add_library(test_surroundings STATIC surroundings.c)
target_link_libraries(test_surroundings PUBLIC test_scenario)
add_dependencies(test_surroundings test_habit test_host test_disk)

foreach(name bound crowd driver_folder folder processes threads trust)
    kiln_add_test(surroundings/${name} test_surroundings)
endforeach()
add_dependencies(test_surroundings_trust test_show_settings)
kiln_add_test(surroundings/guest test_surroundings PkgConfig::kiln_jansson)
add_dependencies(test_surroundings_guest kiln-layer)
