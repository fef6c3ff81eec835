target_sources(kiln_compile PRIVATE
    handoff.c history.c launcher.c)
