kiln_add_part(base
    SOURCES address.c ascii.c at_exit.c buffer.c children.c clock.c descriptor.c error.c file.c
        log.c output.c printable.c settings.c sized.c trace.c trace_file.c type.c
    USES Threads::Threads PkgConfig::kiln_jansson)
