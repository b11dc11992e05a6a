# What needs no CUDA. The collector's tests speak through it.
add_library(wt_link STATIC asserts.c attach.c channel.c elf.c events.c filter.c link.c)
target_sources(wt_link PRIVATE
    forks.c
    frameworks/autograd.c
    frameworks/interpreter.c
    frameworks/python.c
    frameworks/pytorch.c
    frameworks/sub_buffers.c
    loaded.c
    ranges.c
    stacks.c
)
target_link_libraries(wt_link PUBLIC wt_base wt_socket ${CMAKE_DL_LIBS})

add_library(wt_preload SHARED preload.c)
target_link_libraries(wt_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(wt_preload PROPERTIES
    OUTPUT_NAME warptrace LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WT_LIBRARY_DIR})
install(TARGETS wt_preload LIBRARY DESTINATION ${WT_LIBRARY_DIR})

install(FILES ${PROJECT_SOURCE_DIR}/include/warptrace.h DESTINATION include)

if(NOT WARPTRACE_INJECT)
    return()
endif()
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND OR CUDAToolkit_VERSION VERSION_LESS 13.0)
    message(STATUS "No CUDA toolkit of version 13 or later: this build reads traces, but cannot record")
    return()
endif()
add_library(wt_driver STATIC driver.c)
target_link_libraries(wt_driver PUBLIC wt_link CUDA::cuda_driver)
# The entry points that each engine exports for the program's libraries.
add_library(wt_entries OBJECT frameworks/naming.c frameworks/nvtx.c)
target_include_directories(wt_entries SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# wt_make_engine(NAME LIBRARY) makes the module wt_NAME an engine that uses this library of NVIDIA's.
function(wt_make_engine name library)
    target_link_libraries(wt_${name} PRIVATE wt_entries wt_driver ${library})
    target_link_options(wt_${name} PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
    set_target_properties(wt_${name} PROPERTIES
        OUTPUT_NAME warptrace-${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WT_LIBRARY_DIR}
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${WT_ENGINE_RPATH}")
    get_filename_component(file ${library} NAME)
    wt_use_nvidia_file(${library} ${file})
    install(TARGETS wt_${name} LIBRARY DESTINATION ${WT_LIBRARY_DIR})
endfunction()

add_subdirectory(timeline)

set(sanitizer_homes ${CUDAToolkit_BIN_DIR}/../compute-sanitizer ${PROJECT_SOURCE_DIR}/.deps/nvidia)
find_path(WT_SANITIZER_INCLUDE sanitizer_patching.h HINTS ${sanitizer_homes} PATH_SUFFIXES include)
find_library(WT_SANITIZER_LIBRARY sanitizer-public HINTS ${sanitizer_homes} PATH_SUFFIXES lib)
if(NOT WT_SANITIZER_INCLUDE OR NOT WT_SANITIZER_LIBRARY)
    message(STATUS "No Sanitizer API: this build reads traces, but cannot record. scripts/setup installs it")
    return()
endif()

set(WARPTRACE_ARCHITECTURES "" CACHE STRING "GPUs to build the patches for, as in 86;90. Empty: all from 75")
set(architectures ${WARPTRACE_ARCHITECTURES})
if(NOT architectures)
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE offered)
    string(REGEX MATCHALL "[0-9]+" architectures ${offered})
endif()
foreach(architecture ${architectures})
    list(APPEND generate -gencode arch=compute_${architecture},code=sm_${architecture})
endforeach()

set(patches ${CMAKE_CURRENT_BINARY_DIR}/patches.fatbin)
add_custom_command(
    OUTPUT ${patches}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin --compile-as-tools-patch -std=c++20 --threads 0 ${generate}
            $<$<BOOL:${WARPTRACE_WERROR}>:--Werror=all-warnings> -Xfatbin=-compress-all
            -I${PROJECT_SOURCE_DIR} -isystem ${WT_SANITIZER_INCLUDE}
            ${CMAKE_CURRENT_SOURCE_DIR}/device/patches.cu -o ${patches}
    DEPENDS device/patches.cu device/bounds.cuh device/quick.cuh device/ring.cuh device/values.cuh device/warp.cuh
            device/withhold.cuh device/control.h ../collector/channel.h ../format/kinds.h
    COMMENT "Compiling the device patches"
    COMMAND_EXPAND_LISTS
)
set_source_files_properties(warp/patching.c PROPERTIES
    OBJECT_DEPENDS ${patches} COMPILE_DEFINITIONS WT_PATCHES_FILE="${patches}")

add_library(wt_warp MODULE
    warp/choosing.c
    warp/contexts.c
    warp/engine.c
    warp/graph_copy.c
    warp/graphs.c
    warp/launches.c
    warp/memory.c
    warp/modules.c
    warp/patching.c
    warp/streams.c
    warp/tensors.c
    warp/transfers.c
    ${patches}
)
target_include_directories(wt_warp SYSTEM PRIVATE ${WT_SANITIZER_INCLUDE})
wt_make_engine(warp ${WT_SANITIZER_LIBRARY})
