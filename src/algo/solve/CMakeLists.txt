target_sources(kiln PRIVATE automatic.c create.c given.c host_residual.c inspect.c iterate.c
    launch.c method.c outcome.c preconditioner.c read.c scaling.c solutions.c solve.c vectors.c
    work.c methods/bicgstab.c methods/cg.c methods/direct.c methods/gmres.c methods/jacobi.c
    preconditioners/amg.c preconditioners/diagonal.c preconditioners/none.c)
kiln_embed(kiln control.h solve_control_text)
foreach(name common convergence gmres inspect multiply none row scaling update)
    kiln_embed(kiln kernels/${name}.cl solve_${name}_text)
endforeach()
