target_sources(kiln PRIVATE apply.c filter.c launch_cpu.c launch_gpu.c launch_gpu_box.c launch.c
    pass.c preset.c tiling.c tuned.c variant.c weights.c workload.c)
foreach(name alpha_rule border box ring)
    kiln_embed(kiln ${name}.h filter_${name}_text)
endforeach()
foreach(name alpha common cpu cpu_band cpu_box cpu_rows cpu_running_box gpu gpu_box gpu_box_blocks
        gpu_box_columns gpu_column gpu_convert gpu_rows gpu_tile next_pass)
    kiln_embed(kiln kernels/${name}.cl filter_${name}_text)
endforeach()
