# Scenarios run real processes: `answer` is the program under test.
add_executable(test_answer answer.c)
set_target_properties(test_answer PROPERTIES
    OUTPUT_NAME answer RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(test_answer PRIVATE kiln)

add_library(test_scenario STATIC scenario.c)
target_link_libraries(test_scenario PUBLIC test_support kiln kiln_cache)
target_compile_definitions(test_scenario PRIVATE DRIVER_CACHE="${KILN_TEST_DRIVER_CACHE}")
add_dependencies(test_scenario test_answer test_faults kiln_cli)

foreach(name finisher modes)
    kiln_add_test(scenario/${name} test_scenario)
endforeach()
