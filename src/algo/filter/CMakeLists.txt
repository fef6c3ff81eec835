target_sources(kiln PRIVATE apply.c filter.c pass.c preset.c tiling.c tuned.c variant.c weights.c
    workload.c)
kiln_embed(kiln alpha_rule.h filter_alpha_rule_text)
kiln_embed(kiln border.h filter_border_text)
kiln_embed(kiln ring.h filter_ring_text)
foreach(name alpha common cpu gpu next_pass)
    kiln_embed(kiln kernels/${name}.cl filter_${name}_text)
endforeach()
