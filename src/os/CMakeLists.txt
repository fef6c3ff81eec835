kiln_add_part(os SOURCES
    at_exit.c children.c descriptor.c
    USES Threads::Threads)
