target_sources(kiln PRIVATE call.c element.c explain.c expression.c generate.c histogram.c
    merge.c operation.c order.c policy.c programs.c radix_sort.c random.c reduce.c run.c scan.c select.c sort.c
    state.c transform.c variables.c)
foreach(name counts elements fold group histogram look_back merge normal order passes
        radix_counted radix_cpu radix_portable radix_single_pass random reduce_values scan scan_cpu
        scan_portable scan_single_pass scan_values search select_single_pass select_values tagged
        tile transform warp)
    kiln_embed(kiln kernels/${name}.cl primitives_${name}_text)
endforeach()
