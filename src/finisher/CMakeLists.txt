add_executable(kiln-finisher drain.c main.c recorded.c step.c superseded.c task.c uploader.c warm.c)
add_executable(Kiln::finisher ALIAS kiln-finisher)
target_link_libraries(kiln-finisher PRIVATE kiln_loader)
set_target_properties(kiln-finisher PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "$<TARGET_FILE_DIR:kiln>/kiln")
