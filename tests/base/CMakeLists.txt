foreach(name printable trace_file)
    kiln_add_test(base/${name} DRIVERLESS kiln_base)
endforeach()
