foreach(name buffer)
    kiln_add_test(memory/${name} test_fixture)
endforeach()
