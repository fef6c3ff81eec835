# The team's store, on real Redis servers.
add_library(test_server STATIC server.c)
target_link_libraries(test_server PUBLIC test_support kiln_remote PkgConfig::kiln_hiredis)
kiln_add_test(team/channels test_server test_scenario)
kiln_add_test(team/watch test_server test_scenario)
kiln_add_test(team/tls DRIVERLESS test_server test_scenario)

add_library(test_client STATIC client.c)
target_link_libraries(test_client PUBLIC test_server)

kiln_add_test(team/store DRIVERLESS test_client Threads::Threads)
kiln_add_test(team/sharing test_client test_surroundings)
kiln_add_test(team/trouble test_client test_surroundings)
add_dependencies(test_team_sharing kiln-layer test_plain)
