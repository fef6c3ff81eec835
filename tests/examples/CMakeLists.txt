# The examples run, and give right results. saxpy runs with the scenarios.
if(KILN_EXAMPLES)
    kiln_add_test(examples/small test_group)
    foreach(name programs events profile halo enlarge linked_list cells cg solve filter tune)
        add_dependencies(test_examples_small example_${name} test_faults)
    endforeach()
    kiln_add_test(examples/run test_group)
    add_dependencies(test_examples_run example_black_scholes example_heat example_pipeline
        kiln_cli)
    if(TARGET example_clblast)
        target_compile_definitions(test_examples_run PRIVATE HAS_CLBLAST)
        add_dependencies(test_examples_run example_clblast kiln-layer)
    endif()
endif()
