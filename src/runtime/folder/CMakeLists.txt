target_sources(kiln PRIVATE bundles.c folder.c listing.c history.c subscription.c remote_store.c
    tunings.c maintenance.c source_change.c status.c)
