add_library(test_trial STATIC trial.c)
target_link_libraries(test_trial PUBLIC test_group)

kiln_add_test(filter/properties test_trial)
kiln_add_test(filter/use test_group)
kiln_add_test(filter/weights test_group)
if(NOT KILN_SANITIZE)
    kiln_add_test(filter/oclgrind test_trial)
endif()
