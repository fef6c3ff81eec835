target_sources(kiln PRIVATE create.c inspect.c iterate.c launch.c matrix.c outcome.c scaling.c
    solve.c tuned.c)
kiln_embed(kiln control.h solve_control_text)
foreach(name common csr_cpu csr_gpu dense_cpu dense_gpu inspect multiply row scaling update
        verdict)
    kiln_embed(kiln kernels/${name}.cl solve_${name}_text)
endforeach()
