kiln_add_part(cache USES kiln_base PkgConfig::kiln_sodium PkgConfig::kiln_zstd)
add_subdirectory(format)
add_subdirectory(scan)
add_subdirectory(store)
