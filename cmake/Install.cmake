# What is installed. Nothing in it names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Kiln")
file(RELATIVE_PATH modules_to_include
    "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

# A library in both forms, with its pkg-config file. The static one's dependencies are flags there:
# as Requires.private, the shared one's users would need their development packages too.
function(kiln_install_library module export_name required)
    set_target_properties(${module} PROPERTIES EXPORT_NAME ${export_name})
    set_target_properties(${module}_static PROPERTIES EXPORT_NAME ${export_name}_static)
    install(TARGETS ${module} EXPORT Kiln INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(TARGETS ${module}_static EXPORT ${export_name}_static
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT ${export_name}_static NAMESPACE Kiln:: DESTINATION "${package_folder}")
    set(private_flags "")
    foreach(name ${ARGN})
        list(APPEND private_flags ${kiln_${name}_STATIC_LDFLAGS})
    endforeach()
    list(JOIN private_flags " " private_flags)
    configure_file(cmake/module.pc.in ${module}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${module}.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

kiln_install_library(kiln kiln OpenCL ${core_dependencies})
install(DIRECTORY include/kiln TYPE INCLUDE PATTERN gl.h EXCLUDE)
install(TARGETS kiln-layer)
# The library, the layer and the program look for their helpers in a folder beside libkiln.
set_target_properties(kiln-finisher PROPERTIES EXPORT_NAME finisher)
install(TARGETS kiln-finisher EXPORT Kiln DESTINATION "${CMAKE_INSTALL_LIBDIR}/kiln")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/kiln" RENAME copyright)

if(KILN_GL)
    kiln_install_library(kiln-gl gl kiln epoxy)
    set_target_properties(kiln-gl PROPERTIES INSTALL_RPATH "$ORIGIN")
    install(FILES include/kiln/gl.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/kiln")
endif()
if(KILN_COMMANDS)
    file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_target_properties(kiln_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    install(TARGETS kiln_cli)
    install(TARGETS kiln-auditor DESTINATION "${CMAKE_INSTALL_LIBDIR}/kiln")
endif()

install(EXPORT Kiln NAMESPACE Kiln:: FILE KilnTargets.cmake DESTINATION "${package_folder}")
set(static_lookups "")
foreach(name ${core_dependencies})
    string(APPEND static_lookups "kiln_find_for_static(${name} ${modules_of_${name}})\n")
endforeach()
configure_file(cmake/KilnConfig.cmake.in package/KilnConfig.cmake @ONLY)
write_basic_package_version_file(package/KilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/Embed.cmake cmake/Finisher.cmake
    "${PROJECT_BINARY_DIR}/package/KilnConfig.cmake"
    "${PROJECT_BINARY_DIR}/package/KilnConfigVersion.cmake"
    DESTINATION "${package_folder}")
install(DIRECTORY cmake/embed DESTINATION "${package_folder}")
