foreach(name entry entry_state path_watch scan settings)
    kiln_add_test(cache/${name} DRIVERLESS kiln_cache)
endforeach()
kiln_add_test(cache/size_limit DRIVERLESS kiln_compile)
