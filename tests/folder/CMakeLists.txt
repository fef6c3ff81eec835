foreach(name bundles failures history upkeep)
    kiln_add_test(folder/${name} test_scenario)
endforeach()
add_dependencies(test_folder_failures test_exec_builder)
