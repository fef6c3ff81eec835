foreach(name entry scan settings)
    kiln_add_test(cache/${name} kiln_cache)
endforeach()
