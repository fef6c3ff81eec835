target_sources(kiln_cache PRIVATE
    assembly.c lexer.c macros.c option_dialects.c option_list.c option_scan.c pasting.c
    path_watch.c scan.c walk.c)
