add_executable(kiln_cli
    main.c command.c display.c files.c help.c library.c memory.c number.c option.c progress.c
    report.c
    build.c workers.c
    cache.c cache/contents.c cache/entries.c cache/failures.c cache/history.c cache/watch.c
    devices.c
    filter.c filter/alpha.c filter/batch.c filter/destination.c filter/notes.c filter/outputs.c
    filter/pages.c filter/source.c
    run.c run/crash.c run/guard.c run/launch.c run/names.c run/value.c
    solve.c solve/iterate.c solve/load.c solve/monitor.c solve/result.c solve/system.c
    tune.c)
set_target_properties(kiln_cli PROPERTIES OUTPUT_NAME kiln EXCLUDE_FROM_ALL OFF)
target_link_libraries(kiln_cli PRIVATE kiln kiln_formats kiln_grid kiln_matrix_file
    kiln_picture PkgConfig::kiln_jansson Threads::Threads m)
add_subdirectory(exec)
