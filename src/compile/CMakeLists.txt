kiln_add_part(compile
    SOURCES answer.c build.c call.c compiler.c driver_cache.c folder_alias.c guarded.c handoff.c
        history.c hit.c launcher.c parameter_types.c plan.c query.c remote.c request.c signature.c
        spirv.c target.c track.c tree.c tree_build.c tree_files.c type_probe.c typedefs.c
    USES kiln_driver ${CMAKE_DL_LIBS})

# Apart, because the layer must call only the table that it is given.
kiln_add_part(loader SOURCES loader.c USES kiln_compile PkgConfig::kiln_opencl)
