kiln_add_part(trace SOURCES trace.c trace_file.c USES kiln_base PkgConfig::kiln_jansson)
