target_sources(kiln PRIVATE analysis.c create.c file.c multiply.c product.c storage.c tuned.c
    values.c workload.c)
target_link_libraries(kiln PRIVATE kiln_market)
kiln_embed(kiln shape.h matrix_shape_text)
foreach(name analysis common csr_cpu csr_gpu cut_rows dense_cpu dense_gpu layout multiply
        multiply_rows)
    kiln_embed(kiln kernels/${name}.cl matrix_${name}_text)
endforeach()

target_sources(kiln PRIVATE convert.c derive.c job.c sparse_product.c sparse_product_cpu.c
    sparse_product_gpu.c sparse_product_long.c transpose.c triplets.c)
kiln_embed(kiln sparse_product_progress.h matrix_sparse_product_progress_text)
foreach(name arrays convert sparse_product sparse_product_cpu sparse_product_long
        sparse_product_medium sparse_product_short transpose triplets)
    kiln_embed(kiln kernels/${name}.cl matrix_${name}_text)
endforeach()
