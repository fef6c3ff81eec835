add_executable(kiln_cli
    build.c cache.c command.c devices.c help.c library.c main.c memory.c output.c progress.c
    report.c run.c run/crash.c run/guard.c run/launch.c run/number.c run/value.c
    tune.c workers.c cache/contents.c cache/entries.c cache/history.c cache/watch.c)
set_target_properties(kiln_cli PROPERTIES OUTPUT_NAME kiln EXCLUDE_FROM_ALL OFF)
target_link_libraries(kiln_cli PRIVATE kiln kiln_formats PkgConfig::kiln_jansson
    Threads::Threads m)
target_sources(kiln_cli PRIVATE
    solve.c solve/iterate.c solve/monitor.c solve/result.c solve/system.c)
target_link_libraries(kiln_cli PRIVATE kiln_market)
target_sources(kiln_cli PRIVATE filter.c filter/destination.c filter/source.c)
target_link_libraries(kiln_cli PRIVATE kiln_picture)
add_subdirectory(exec)
