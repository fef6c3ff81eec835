foreach(name array printable)
    kiln_add_test(base/${name} DRIVERLESS kiln_base)
endforeach()
kiln_add_test(base/trace_file DRIVERLESS kiln_trace)
