target_sources(kiln PRIVATE create.c inspect.c iterate.c launch.c matrix.c method.c outcome.c
    scaling.c solve.c tuned.c workload.c methods/bicgstab.c methods/cg.c methods/jacobi.c)
kiln_embed(kiln control.h solve_control_text)
foreach(name common convergence csr_cpu csr_gpu dense_cpu dense_gpu inspect multiply row scaling
        update)
    kiln_embed(kiln kernels/${name}.cl solve_${name}_text)
endforeach()
