# The examples read their kernels from the working folder, so run them in build/examples.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program ${programs})
    get_filename_component(name "${program}" NAME_WE)
    add_executable(example_${name} "${program}")
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE kiln m)
endforeach()

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel ${kernels})
    configure_file("${kernel}" "${PROJECT_BINARY_DIR}/examples" COPYONLY)
endforeach()

# add_folder_example(name libraries...) builds name/name.c, to be run in build/examples/name.
function(add_folder_example name)
    add_executable(example_${name} ${name}/${name}.c)
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name}
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples/${name}")
    target_link_libraries(example_${name} PRIVATE kiln ${ARGN})
    configure_file(${name}/${name}.cl "${PROJECT_BINARY_DIR}/examples/${name}/${name}.cl" COPYONLY)
endfunction()

add_folder_example(heat m)
add_folder_example(pipeline Threads::Threads)
pkg_check_modules(clblast IMPORTED_TARGET clblast)
if(clblast_FOUND)
    add_folder_example(clblast PkgConfig::clblast)
endif()

if(KILN_GL AND KILN_IMAGES) # it writes PNG
    add_subdirectory(particles)
endif()
