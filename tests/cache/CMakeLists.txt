foreach(name entry path_watch scan settings)
    kiln_add_test(cache/${name} kiln_cache)
endforeach()
kiln_add_test(cache/size_limit kiln_compile)
