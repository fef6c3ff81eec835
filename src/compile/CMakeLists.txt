kiln_add_part(compile
    SOURCES answer.c build.c call.c compiler.c driver.c driver_nvidia.c driver_other.c driver_pocl.c
        folder_alias.c handoff.c history.c hit.c launcher.c plan.c query.c remote.c request.c
        signature.c spirv.c target.c track.c tree.c tree_build.c tree_files.c
    USES kiln_cache ${CMAKE_DL_LIBS})

# Apart, because the layer must call only the table that it is given.
kiln_add_part(loader SOURCES loader.c USES kiln_compile PkgConfig::kiln_opencl)
