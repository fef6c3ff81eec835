add_library(test_run_support STATIC run_support.c)
target_link_libraries(test_run_support PUBLIC test_support kiln_formats)

kiln_add_test(cli/commands PkgConfig::jansson)
kiln_add_test(cli/run test_run_support)
kiln_add_test(cli/run_values test_run_support)
foreach(name commands run run_values)
    add_dependencies(test_cli_${name} kiln_cli)
endforeach()
kiln_add_test(cli/files test_scenario)
kiln_add_test(cli/solve test_run_support kiln_market PkgConfig::jansson)
add_dependencies(test_cli_solve kiln_cli)
kiln_add_test(cli/solve_files test_run_support)
add_dependencies(test_cli_solve_files kiln_cli)
if(KILN_IMAGES)
    foreach(name filter filter_batch)
        kiln_add_test(cli/${name} test_run_support test_one_page)
        target_compile_definitions(test_cli_${name}
            PRIVATE DRIVER_CACHE="${KILN_TEST_DRIVER_CACHE}")
        add_dependencies(test_cli_${name} kiln_cli)
    endforeach()

    # The system's Python, since that is the one with the system's packages.
    find_program(KILN_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
    add_test(NAME cli_filter_tiff
        COMMAND "${KILN_SYSTEM_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/filter_tiff.py")
    set(settings ${test_environment} "TEST_PROGRAM=$<TARGET_FILE:kiln_cli>" KILN_CACHE=off
        "POCL_CACHE_DIR=${KILN_TEST_DRIVER_CACHE}")
    set_tests_properties(cli_filter_tiff PROPERTIES
        TIMEOUT 600 SKIP_RETURN_CODE 77 ENVIRONMENT "${settings}")
endif()

# The program as KILN_IMAGES=OFF makes it, from the objects that there are.
set(pictures "${PROJECT_SOURCE_DIR}/src/formats/picture")
add_executable(test_imageless $<TARGET_OBJECTS:kiln_cli>
    "${pictures}/absent.c" "${pictures}/data.c" "${pictures}/orientation.c" "${pictures}.c")
set_target_properties(test_imageless PROPERTIES
    OUTPUT_NAME imageless RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(test_imageless
    PRIVATE kiln kiln_matrix_file PkgConfig::jansson PkgConfig::sodium)
kiln_add_test(cli/filter_imageless test_run_support)
target_compile_definitions(test_cli_filter_imageless
    PRIVATE DRIVER_CACHE="${KILN_TEST_DRIVER_CACHE}")
add_dependencies(test_imageless kiln_cli)
add_dependencies(test_cli_filter_imageless test_imageless)

add_subdirectory(exec)
