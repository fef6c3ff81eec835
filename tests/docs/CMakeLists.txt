# The code and the links in the manual. The sanitizers have nothing to see in a compiler.
if(KILN_SANITIZE)
    return()
endif()
find_program(PYTHON python3 REQUIRED)
enable_language(CXX)

# Only for the header that the manual's programs include.
add_library(test_docs_embedded OBJECT)
target_link_libraries(test_docs_embedded PRIVATE kiln)
kiln_embed_program(test_docs_embedded "${PROJECT_SOURCE_DIR}/examples/saxpy.cl")

set(names blocks links names)
if(KILN_COMMANDS)
    list(APPEND names tutorial)
endif()
list(APPEND test_environment
    "TEST_C_COMPILER=${CMAKE_C_COMPILER}" "TEST_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
    "TEST_EMBEDDED=${CMAKE_CURRENT_BINARY_DIR}/kiln-embedded/test_docs_embedded"
    "TEST_CMAKE=${CMAKE_COMMAND}" "TEST_BUILD=${PROJECT_BINARY_DIR}")
foreach(name ${names})
    add_test(NAME docs_${name} COMMAND "${PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py")
    set_tests_properties(docs_${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${test_environment}")
endforeach()
