add_library(kiln SHARED
    attachment.c context.c error.c fork.c object.c open.c owned.c shared.c type.c)
add_library(Kiln::kiln ALIAS kiln)
target_include_directories(kiln PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(kiln PUBLIC PkgConfig::kiln_opencl PRIVATE kiln_loader)
set_target_properties(kiln PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# Never unloaded: its exit handler and thread destructors must stay callable.
target_link_options(kiln PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
target_compile_options(kiln PRIVATE -fno-plt) # one jump less for each call of a launch
add_dependencies(kiln kiln-finisher)

list(TRANSFORM core_dependencies PREPEND PkgConfig::kiln_ OUTPUT_VARIABLE libraries)
kiln_add_static(kiln
    PARTS kiln_direct kiln_market kiln_formats
        kiln_loader kiln_compile kiln_remote kiln_driver kiln_cache kiln_trace kiln_base kiln_os
    USES ${libraries} m)
add_library(Kiln::kiln_static ALIAS kiln_static)
target_include_directories(kiln_static PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(kiln_static PUBLIC PkgConfig::kiln_opencl)
target_link_options(kiln_static INTERFACE LINKER:-z,nodelete) # for a library that takes it in

add_subdirectory(device)
add_subdirectory(folder)
add_subdirectory(image)
add_subdirectory(kernel)
add_subdirectory(memory)
add_subdirectory(program)
add_subdirectory(queue)
add_subdirectory(svm)
