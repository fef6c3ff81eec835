kiln_add_part(base SOURCES
    address.c array.c ascii.c buffer.c clock.c error.c file.c log.c output.c printable.c settings.c sized.c
    type.c
    USES kiln_os)
