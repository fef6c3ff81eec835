add_executable(kiln-finisher drain.c main.c pocl_export.c recorded.c step.c superseded.c task.c
    uploader.c warm.c worker.c)
add_executable(Kiln::finisher ALIAS kiln-finisher)
target_link_libraries(kiln-finisher PRIVATE kiln_loader)
target_link_options(kiln-finisher PRIVATE
    "LINKER:--export-dynamic-symbol=pocl_driver_build_poclbinary")
set_target_properties(kiln-finisher PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:kiln>/kiln")
