# The examples run, and give right results. Those that are not here run with their area's tests.
if(KILN_EXAMPLES)
    kiln_add_test(examples/run test_group)
    add_dependencies(test_examples_run example_black_scholes example_heat example_pipeline)
    if(TARGET example_clblast)
        target_compile_definitions(test_examples_run PRIVATE HAS_CLBLAST)
        add_dependencies(test_examples_run example_clblast kiln_cli)
    endif()
endif()
