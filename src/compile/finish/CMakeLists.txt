target_sources(kiln_compile PRIVATE
    growth.c handoff.c history.c hold.c launcher.c pending.c uploads.c)
