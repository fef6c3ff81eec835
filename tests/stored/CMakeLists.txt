# Samples of what users store, which every release must open.
add_library(test_fixed MODULE driver.c)
set_target_properties(test_fixed PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
# The build ID is in every key, and would differ from one compiler to the next.
target_link_options(test_fixed PRIVATE LINKER:--build-id=0x0123456789abcdef)

# libkiln's own objects, because the readers of single fields are not exported.
set(sources "$<TARGET_GENEX_EVAL:kiln,$<TARGET_PROPERTY:kiln,SOURCES>>")
add_library(test_stored STATIC describe.c requests.c
    $<TARGET_OBJECTS:kiln> "$<FILTER:${sources},INCLUDE,\\.o$>")
target_link_libraries(test_stored PUBLIC test_support kiln_loader)
add_dependencies(test_stored kiln test_fixed)

foreach(name later names open)
    kiln_add_test(stored/${name} DRIVERLESS test_stored)
endforeach()

if(TARGET test_server)
    kiln_add_test(stored/team DRIVERLESS test_stored test_server)

    add_executable(write_samples write.c)
    set_target_properties(write_samples PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
    target_link_libraries(write_samples PRIVATE test_stored)
    add_custom_target(samples COMMAND write_samples)
endif()
