# The public interface from C, C++ and Python.
kiln_add_test(interface/macros test_group)

enable_language(CXX)
add_executable(test_interface_in_cpp in_cpp.cpp)
set_target_properties(test_interface_in_cpp PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(test_interface_in_cpp PRIVATE test_group)
add_test(NAME interface_in_cpp COMMAND test_interface_in_cpp)
set(tests interface_in_cpp)

# The sanitizers have nothing to see in a compiler, and cannot be loaded into Python.
if(NOT KILN_SANITIZE)
    find_program(PYTHON python3 REQUIRED)
    foreach(name compilers with_ctypes)
        add_test(NAME interface_${name} COMMAND "${PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py")
        list(APPEND tests interface_${name})
    endforeach()
endif()
set_tests_properties(${tests} PROPERTIES TIMEOUT 600
    ENVIRONMENT "${test_environment};TEST_LIBRARY=$<TARGET_FILE:kiln>")
