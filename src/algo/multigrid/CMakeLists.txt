target_sources(kiln PRIVATE aggregate.c coarsening.c cycle.c hierarchy.c interpolation.c)
foreach(name aggregate cycle cycle_rows interpolation rows vectors)
    kiln_embed(kiln kernels/${name}.cl multigrid_${name}_text)
endforeach()
