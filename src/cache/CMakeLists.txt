kiln_add_part(cache
    SOURCES assembly.c bundle.c counters.c difference.c
        digest.c entry.c fields.c lexer.c lock.c macros.c manifest.c option_list.c
        pasting.c path_watch.c recipe.c record.c scan.c space.c store.c tuning.c walk.c
    USES kiln_base PkgConfig::kiln_sodium PkgConfig::kiln_zstd)
add_subdirectory(team)
