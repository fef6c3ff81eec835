# The Debian package and the tarball, which hold what is installed.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME kiln)
# Debian's tools want an address. Names under .invalid never exist, so no stranger gets the mail.
set(CPACK_PACKAGE_CONTACT "The Kiln authors <nobody@kiln.invalid>"
    CACHE STRING "Who answers for the Debian package")
set(CPACK_PACKAGE_VENDOR "The Kiln authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL library for C, with a compile cache")
set(CPACK_PACKAGE_DESCRIPTION
    "Kiln makes OpenCL host code short and checks each launch against the kernel's
signature. It keeps compiled programs on disk, and its OpenCL layer does the
same for programs that know nothing of Kiln.

This package has the shared and static libraries, their headers, the files for
pkg-config and CMake, and the layer.")
if(KILN_COMMANDS)
    string(APPEND CPACK_PACKAGE_DESCRIPTION " It also has the kiln command.")
endif()
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The headers include OpenCL's, and KilnConfig.cmake asks pkg-config for them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
if(KILN_DIRECT)
    # These are loaded at run time, so shlibs does not see them.
    file(STRINGS "${KILN_SUPERLU_INCLUDE_DIR}/slu_util.h" superlu_version
        REGEX "^#define SUPERLU_MAJOR_VERSION")
    string(REGEX MATCH "[0-9]+" superlu_version "${superlu_version}")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
        ", libsuperlu${superlu_version}, liblapack3 | liblapack.so.3")
endif()
if(KILN_IMAGES)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libtiff${tiff_abi}") # likewise
endif()

# Only the static libraries need these.
set(suggested ${core_dependencies})
if(KILN_GL)
    list(APPEND suggested epoxy)
endif()
list(REMOVE_ITEM suggested tls)
list(TRANSFORM suggested REPLACE "(.+)" "lib\\1-dev")
list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

# CPack runs ldconfig only for a plain lib/, and its shlibs come with a warning about each plug-in.
set(control "${PROJECT_BINARY_DIR}/package")
file(WRITE "${control}/triggers" "activate-noawait ldconfig\n")
file(WRITE "${control}/shlibs" "libkiln 0 kiln (>= ${PROJECT_VERSION})\n")
if(KILN_GL)
    file(APPEND "${control}/shlibs" "libkiln-gl 0 kiln (>= ${PROJECT_VERSION})\n")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${control}/triggers" "${control}/shlibs")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
