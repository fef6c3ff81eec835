foreach(name damage headers key namesakes scan_limits)
    kiln_add_test(staleness/${name} test_scenario)
endforeach()
