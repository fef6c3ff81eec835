add_library(test_run_support STATIC run_support.c)
target_link_libraries(test_run_support PUBLIC test_support kiln_formats)

kiln_add_test(cli/commands PkgConfig::jansson)
kiln_add_test(cli/run test_run_support)
kiln_add_test(cli/run_values test_run_support)
foreach(name commands run run_values)
    add_dependencies(test_cli_${name} kiln_cli)
endforeach()
