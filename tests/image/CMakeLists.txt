foreach(name create transfer svm missing)
    kiln_add_test(image/${name} test_fixture)
endforeach()

add_library(test_lacking MODULE lacking.c ../driver/layer.c)
set_target_properties(test_lacking PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_dependencies(test_image_missing test_lacking)
