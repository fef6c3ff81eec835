kiln_add_part(os SOURCES
    at_exit.c children.c descriptor.c file_lock.c files.c folder_events.c library.c loading.c
    machine.c memory.c process.c processor.c
    USES Threads::Threads ${CMAKE_DL_LIBS})
