pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support/process.c support/scratch.c)
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(test_support PUBLIC
    BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC PkgConfig::cmocka m)

# The tests need the loader that they were linked with: the CUDA toolkit's, which may shadow it,
# takes neither layers nor a folder of drivers.
set(test_environment "LD_LIBRARY_PATH=${opencl_LIBDIR}:$ENV{LD_LIBRARY_PATH}"
    # Tracking thread-local storage can crash the leak check on glibc 2.36.
    "ASAN_OPTIONS=intercept_tls_get_addr=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/driver_faults.txt"
    "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt:print_suppressions=0")
list(TRANSFORM test_environment REPLACE ":$" "")

# kiln_add_test(area/name [DRIVERLESS] libraries...) builds area/name.c, with the libraries, as one
# CTest test. DRIVERLESS gives the label `driverless` to a test that needs no real OpenCL driver.
function(kiln_add_test path)
    cmake_parse_arguments(PARSE_ARGV 1 test DRIVERLESS "" "")
    string(REPLACE "/" "_" name "${path}")
    add_executable(test_${name} "${PROJECT_SOURCE_DIR}/tests/${path}.c")
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(test_${name} PRIVATE test_support ${test_UNPARSED_ARGUMENTS})
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment}")
    if(test_DRIVERLESS)
        set_tests_properties(${name} PROPERTIES LABELS driverless)
    endif()
endfunction()

add_subdirectory(driver)
add_subdirectory(base)
add_subdirectory(formats)
add_subdirectory(cache)
add_subdirectory(runtime)
add_subdirectory(program)
add_subdirectory(queue)
add_subdirectory(memory)
add_subdirectory(image)
if(KILN_GL)
    add_subdirectory(gl)
endif()
add_subdirectory(matrix)
add_subdirectory(solve)
add_subdirectory(filter)
add_subdirectory(primitives)
add_subdirectory(fuzz)
# These run the kiln program, if only to ask which driver there is.
if(KILN_COMMANDS)
    add_subdirectory(tune)
    add_subdirectory(scenario)
    add_subdirectory(surroundings)
    add_subdirectory(staleness)
    add_subdirectory(cli)
    add_subdirectory(folder)
    add_subdirectory(layer)
    add_subdirectory(static)
    add_subdirectory(shell)
    add_subdirectory(examples)
    if(KILN_REDIS)
        add_subdirectory(team)
    endif()
endif()
add_subdirectory(docs)
add_subdirectory(interface)
add_subdirectory(stored)
add_subdirectory(embed)
if(KILN_GL AND KILN_IMAGES)
    add_subdirectory(particles)
endif()
