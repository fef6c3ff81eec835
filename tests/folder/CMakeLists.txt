foreach(name bundles history upkeep)
    kiln_add_test(folder/${name} test_scenario)
endforeach()
