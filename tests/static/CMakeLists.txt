# The static libraries. `answer` is linked again with libkiln.a, once as a program of its own and
# once as a shared library, main() included, behind an empty program.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/static/program")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/static/library")

add_executable(test_static_answer $<TARGET_OBJECTS:test_answer>)
add_library(test_static_plugin SHARED ../scenario/answer.c)
set_target_properties(test_static_plugin PROPERTIES C_VISIBILITY_PRESET default)
foreach(target test_static_answer test_static_plugin)
    target_link_libraries(${target} PRIVATE kiln_static)
    kiln_copy_finisher(${target})
endforeach()
add_dependencies(test_static_answer test_answer)

file(CONFIGURE OUTPUT empty.c CONTENT "typedef int nothing;\n")
add_executable(test_static_host "${CMAKE_CURRENT_BINARY_DIR}/empty.c")
set_target_properties(test_static_host PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(test_static_host PRIVATE test_static_plugin)

kiln_add_test(static/linked test_layered)
add_dependencies(test_static_linked test_static_answer test_static_host)
target_compile_definitions(test_static_linked PRIVATE NM="${CMAKE_NM}")
if(KILN_GL)
    add_dependencies(test_static_linked kiln-gl_static)
    target_compile_definitions(test_static_linked PRIVATE HAS_GL)
endif()

# scripts/consumers builds these elsewhere. Here they are compiled to be checked with the rest.
add_library(test_consumer OBJECT
    ../consumer/embedded.c ../consumer/gl.c ../consumer/namesakes.c ../consumer/subscribe.c)
target_link_libraries(test_consumer PRIVATE kiln)
kiln_embed_program(test_consumer ../consumer/scaled.cl
    INCLUDE_DIRS "${PROJECT_SOURCE_DIR}/examples")
