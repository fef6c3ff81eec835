# A toolchain file for aarch64, with Debian's cross compiler. CMAKE_SYSROOT names a folder of
# unpacked arm64 packages, such as the one that scripts/aarch64 makes.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR}
    "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")

# Debian's own Python, which has the seccomp module.
set(CMAKE_CROSSCOMPILING_EMULATOR
    /usr/bin/python3 "${CMAKE_CURRENT_LIST_DIR}/../tests/emulate.py" "${CMAKE_SYSROOT}")
