target_sources(kiln_compile PRIVATE
    answer.c call.c compiler.c driver_cache.c folder_alias.c guarded.c machine_code.c
    parameter_types.c signature.c spirv.c track.c tree_build.c tree_files.c trial.c type_probe.c
    typedefs.c)

# Apart, because the layer must call only the table that it is given.
kiln_add_part(loader SOURCES loader.c USES kiln_compile PkgConfig::kiln_opencl)
