# Scenarios run real processes: `answer` and `names` are the programs under test.
foreach(name answer names)
    add_executable(test_${name} ${name}.c)
    set_target_properties(test_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(test_${name} PRIVATE kiln)
endforeach()

add_library(test_scenario STATIC scenario.c)
target_link_libraries(test_scenario PUBLIC test_support kiln kiln_cache)
target_compile_definitions(test_scenario PRIVATE DRIVER_CACHE="${KILN_TEST_DRIVER_CACHE}")
add_dependencies(test_scenario test_answer test_names test_faults kiln_cli)

foreach(name compile_only finisher modes)
    kiln_add_test(scenario/${name} test_scenario)
endforeach()
