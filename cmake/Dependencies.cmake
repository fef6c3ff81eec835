# The libraries that Kiln is built on. scripts/packages.sh names their Debian packages. The results
# go into CMake's cache, which an outer project shares, so their names begin with kiln.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Not FindOpenCL: it prefers the CUDA toolkit's loader, which has no layers, to the system's.
pkg_check_modules(kiln_opencl REQUIRED IMPORTED_TARGET OpenCL)
find_path(KILN_UTHASH_INCLUDE_DIR uthash.h REQUIRED)

# kiln_require(name modules...) gives PkgConfig::kiln_NAME, and notes that a program needs it too
# if it links libkiln.a.
macro(kiln_require name)
    pkg_check_modules(kiln_${name} REQUIRED IMPORTED_TARGET ${ARGN})
    list(APPEND core_dependencies ${name})
    string(JOIN " " modules_of_${name} ${ARGN})
endmacro()

set(core_dependencies "")
kiln_require(sodium libsodium)
kiln_require(zstd libzstd)
kiln_require(jansson jansson)
if(KILN_REDIS)
    kiln_require(hiredis hiredis)
    # Optional: without it, rediss:// is refused.
    pkg_check_modules(kiln_tls hiredis_ssl>=1.0 openssl>=3.0)
    if(kiln_tls_FOUND)
        kiln_require(tls hiredis_ssl>=1.0 openssl>=3.0)
    endif()
endif()
if(KILN_DIRECT)
    # SuperLU and LAPACK are loaded when a solve needs them, so nothing links either.
    find_path(KILN_SUPERLU_INCLUDE_DIR slu_ddefs.h PATH_SUFFIXES superlu SuperLU REQUIRED)
endif()
if(KILN_GL)
    pkg_check_modules(kiln_epoxy REQUIRED IMPORTED_TARGET epoxy)
endif()
if(KILN_COMMANDS)
    pkg_check_modules(kiln_zlib REQUIRED IMPORTED_TARGET zlib)
endif()
if(KILN_IMAGES)
    pkg_check_modules(kiln_png REQUIRED IMPORTED_TARGET libpng)
    pkg_check_modules(kiln_jpeg REQUIRED IMPORTED_TARGET libjpeg)
    pkg_check_modules(kiln_exif REQUIRED IMPORTED_TARGET libexif)
    # libtiff is loaded when the first TIFF is met, so nothing links it.
    pkg_check_modules(kiln_tiff REQUIRED libtiff-4>=4.1)
    set(tiff_abi 6)
    if(kiln_tiff_VERSION VERSION_LESS 4.5)
        set(tiff_abi 5)
    endif()
endif()

# What the tests, examples and benchmarks call themselves, as any program would.
if(KILN_TESTS OR KILN_EXAMPLES OR KILN_BENCHMARKS)
    pkg_check_modules(opencl REQUIRED IMPORTED_TARGET OpenCL)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
    pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
    if(KILN_IMAGES)
        pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
    endif()
endif()
