target_sources(kiln PRIVATE create.c inspect.c iterate.c launch.c method.c outcome.c
    scaling.c solve.c methods/bicgstab.c methods/cg.c methods/jacobi.c)
kiln_embed(kiln control.h solve_control_text)
foreach(name common convergence inspect multiply row scaling update)
    kiln_embed(kiln kernels/${name}.cl solve_${name}_text)
endforeach()
