target_sources(kiln PRIVATE analysis.c create.c multiply.c product.c storage.c tuned.c values.c
    workload.c)
kiln_embed(kiln shape.h matrix_shape_text)
foreach(name analysis common csr_cpu csr_gpu cut_rows dense_cpu dense_gpu layout multiply
        multiply_rows)
    kiln_embed(kiln kernels/${name}.cl matrix_${name}_text)
endforeach()
