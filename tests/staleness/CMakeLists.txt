foreach(name damage headers key namesakes)
    kiln_add_test(staleness/${name} test_scenario)
endforeach()
kiln_add_test(staleness/scan_limits DRIVERLESS test_scenario)
