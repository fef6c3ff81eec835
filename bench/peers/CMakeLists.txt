# The peers, as modules of the programs that time them. One whose library is missing is left out.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bench")

function(kiln_add_peer programs source)
    get_filename_component(stem ${source} NAME_WE)
    add_library(bench_peer_${stem} MODULE ${source})
    set_target_properties(bench_peer_${stem} PROPERTIES PREFIX "" OUTPUT_NAME peer-${stem})
    target_include_directories(bench_peer_${stem} PRIVATE ../programs)
    target_link_libraries(bench_peer_${stem} PRIVATE bench_support ${ARGN})
    foreach(program ${programs})
        add_dependencies(bench_time_${program} bench_peer_${stem})
    endforeach()
endfunction()

kiln_add_peer(solve textbook.c)
kiln_add_peer(solve cupy.c)
kiln_add_peer("matrices;answers" scipy.c)
kiln_add_peer(filter opencv.c)
kiln_add_peer(primitives host.cpp)
target_compile_options(bench_peer_host PRIVATE -O3)

option(KILN_BENCHMARK_LIBRARIES "Time Kiln against the libraries that are installed" ON)
if(NOT KILN_BENCHMARK_LIBRARIES)
    return()
endif()

find_package(CUDAToolkit 12.4 QUIET) # the first with cusparseSpMV_preprocess
if(TARGET CUDA::cublas AND TARGET CUDA::cusparse)
    kiln_add_peer(solve cublas.c CUDA::cublas CUDA::cudart)
    kiln_add_peer("solve;matrices" cusparse.c CUDA::cusparse CUDA::cudart)
    target_sources(bench_peer_cusparse PRIVATE cusparse_square.c)
endif()

kiln_add_peer(primitives boost_compute.cpp)
target_compile_options(bench_peer_boost_compute PRIVATE -g0) # its templates are slow to compile

# nvcc is called directly, since it takes none of the project's options.
set(KILN_CUB_ARCHITECTURE native CACHE STRING "The GPU that CUB is compiled for, such as sm_90")
if(TARGET CUDA::cudart AND CUDAToolkit_NVCC_EXECUTABLE)
    add_custom_command(OUTPUT cub.o
        COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -O3 -std=c++17 -arch=${KILN_CUB_ARCHITECTURE}
            -Xcompiler -fPIC -DCL_TARGET_OPENCL_VERSION=300 "-I${CMAKE_CURRENT_SOURCE_DIR}/../programs"
            -c "${CMAKE_CURRENT_SOURCE_DIR}/cub.cu" -o cub.o
        DEPENDS cub.cu cuda_memory.h primitive_peer.h ../programs/primitive_task.h VERBATIM)
    kiln_add_peer(primitives "${CMAKE_CURRENT_BINARY_DIR}/cub.o" CUDA::cudart)
    set_target_properties(bench_peer_cub PROPERTIES LINKER_LANGUAGE CXX)
endif()

# NPP is also packaged apart from the toolkit; CMAKE_PREFIX_PATH can name it then.
find_path(NPP_INCLUDE_DIR nppi_filtering_functions.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(NPP_FILTER_LIBRARY nppif HINTS ${CUDAToolkit_LIBRARY_DIR})
if(TARGET CUDA::cudart AND NPP_INCLUDE_DIR AND NPP_FILTER_LIBRARY)
    kiln_add_peer(filter npp.c ${NPP_FILTER_LIBRARY} CUDA::cudart)
    target_include_directories(bench_peer_npp SYSTEM PRIVATE ${NPP_INCLUDE_DIR})
endif()

pkg_check_modules(openblas IMPORTED_TARGET openblas)
if(openblas_FOUND)
    kiln_add_peer(solve openblas.c PkgConfig::openblas)
endif()

find_path(VIENNACL_INCLUDE_DIR viennacl/linalg/cg.hpp)
if(VIENNACL_INCLUDE_DIR)
    kiln_add_peer("solve;matrices" viennacl.cpp)
    target_include_directories(bench_peer_viennacl SYSTEM PRIVATE ${VIENNACL_INCLUDE_DIR})
    target_compile_definitions(bench_peer_viennacl PRIVATE VIENNACL_WITH_OPENCL)
    target_compile_options(bench_peer_viennacl PRIVATE -g0) # its templates are slow to compile
endif()
