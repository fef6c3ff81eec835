kiln_add_test(tune/kernels test_fixture kiln_cache)
add_dependencies(test_tune_kernels kiln_cli)
kiln_add_test(tune/cases test_fixture kiln_base PkgConfig::jansson)
add_dependencies(test_tune_cases kiln_cli)
