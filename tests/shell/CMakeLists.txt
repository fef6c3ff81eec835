# The man page and the completions. They hold no C, so sanitizers would find nothing.
if(KILN_SANITIZE)
    return()
endif()

add_library(test_help STATIC help.c)
target_link_libraries(test_help PUBLIC test_support kiln)
add_dependencies(test_help kiln_cli)

kiln_add_test(shell/manual test_help)
kiln_add_test(shell/completion test_help util)
target_sources(test_shell_completion PRIVATE terminal.c)
