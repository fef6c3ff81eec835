set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/old_loader")
include_directories(SYSTEM ${opencl_INCLUDE_DIRS})

add_library(test_exec_old_loader SHARED old_loader.c)
set_target_properties(test_exec_old_loader PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1
    BUILD_RPATH "$ORIGIN")
add_library(test_exec_greedy SHARED greedy.c)

# Each finds the old loader in its own way. Two also need more room than an auditor leaves them.
add_library(test_exec_lister OBJECT lister.c)
foreach(name rpath runpath unlinked)
    add_executable(test_exec_${name} $<TARGET_OBJECTS:test_exec_lister>)
    target_link_options(test_exec_${name} PRIVATE LINKER:--no-as-needed)
endforeach()
target_link_libraries(test_exec_rpath PRIVATE test_exec_old_loader test_exec_greedy)
target_link_libraries(test_exec_runpath PRIVATE test_exec_old_loader)
target_link_libraries(test_exec_unlinked PRIVATE test_exec_greedy)
target_link_options(test_exec_rpath PRIVATE LINKER:--disable-new-dtags)
target_link_options(test_exec_runpath PRIVATE LINKER:--enable-new-dtags)
target_link_options(test_exec_unlinked PRIVATE LINKER:--disable-new-dtags)

add_executable(test_exec_builder builder.c)
target_link_libraries(test_exec_builder PRIVATE PkgConfig::opencl)

# These look for a loader in a folder beside them first.
add_executable(test_exec_own_plain builder.c)
add_executable(test_exec_own_linked linked_builder.c)
target_link_libraries(test_exec_own_linked PRIVATE kiln)
foreach(name plain linked)
    target_link_libraries(test_exec_own_${name} PRIVATE PkgConfig::opencl)
    target_link_options(test_exec_own_${name}
        PRIVATE LINKER:--disable-new-dtags LINKER:--no-as-needed)
    set_target_properties(test_exec_own_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
        INSTALL_RPATH "$ORIGIN/own;${PROJECT_BINARY_DIR}/lib")
endforeach()

kiln_add_test(cli/exec/command)
kiln_add_test(cli/exec/own_driver)
kiln_add_test(cli/exec/loaders DRIVERLESS)
kiln_add_test(cli/exec/signals DRIVERLESS)
foreach(name command loaders own_driver signals)
    add_dependencies(test_cli_exec_${name} kiln_cli)
endforeach()
add_dependencies(test_cli_exec_command test_exec_builder)
add_dependencies(test_cli_exec_own_driver test_exec_builder test_exec_own_plain test_exec_own_linked)
add_dependencies(test_cli_exec_loaders
    test_exec_rpath test_exec_runpath test_exec_unlinked test_platforms)
target_compile_definitions(test_cli_exec_signals
    PRIVATE IS_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
foreach(name loaders own_driver)
    target_compile_definitions(test_cli_exec_${name}
        PRIVATE SYSTEM_LOADER="${opencl_LIBDIR}/libOpenCL.so.1")
endforeach()
