add_library(wt_test_sass STATIC expect.c)
target_link_libraries(wt_test_sass PUBLIC wt_symbols wt_test_support)

wt_add_test(encoding wt_symbols)
wt_add_test(listing wt_symbols)
wt_add_test(flags wt_test_sass)
wt_add_test(ordering wt_test_sass)
wt_add_test(provenance wt_test_sass)
wt_add_test(types wt_test_sass)
wt_add_test(damage wt_symbols)
wt_add_test(cache wt_symbols wt_test_support)
wt_add_test(sources wt_symbols wt_test_support)
wt_add_test(stacks wt_symbols wt_test_support ${CMAKE_DL_LIBS})
target_compile_options(test_symbols_stacks PRIVATE -g -fno-optimize-sibling-calls)

# The rest need cubins, and are skipped without a compiler that makes them for every architecture.
wt_add_test(cubin wt_symbols wt_test_support)
wt_add_test(symbolizer wt_symbols wt_test_support ${CMAKE_DL_LIBS})

find_program(WT_TEST_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(WT_TEST_NVCC)
    execute_process(COMMAND ${WT_TEST_NVCC} --list-gpu-code OUTPUT_VARIABLE architectures ERROR_QUIET)
endif()
if(NOT architectures MATCHES "sm_75" OR NOT architectures MATCHES "sm_120")
    return()
endif()

function(add_cubin name)
    add_custom_command(OUTPUT ${name}.cubin DEPENDS kernels.cu VERBATIM
        COMMAND ${WT_TEST_NVCC} -cubin -Xptxas --suppress-stack-size-warning ${ARGN}
                ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${name}.cubin)
    set(cubins ${cubins} ${name}.cubin PARENT_SCOPE)
endfunction()

foreach(architecture sm_75 sm_80 sm_90 sm_100 sm_120)
    add_cubin(${architecture} -arch=${architecture} -lineinfo)
endforeach()
add_cubin(debug -arch=sm_90 -G)
add_cubin(bare -arch=sm_90)
add_custom_target(test_cubins DEPENDS ${cubins})
foreach(test test_symbols_cubin test_symbols_symbolizer)
    add_dependencies(${test} test_cubins)
    target_compile_definitions(${test} PRIVATE WT_CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
endforeach()
