set(cupti_homes ${CUDAToolkit_BIN_DIR}/.. ${CUDAToolkit_BIN_DIR}/../extras/CUPTI ${PROJECT_SOURCE_DIR}/.deps/nvidia)
find_path(WT_CUPTI_INCLUDE cupti.h HINTS ${cupti_homes} PATH_SUFFIXES include)
find_library(WT_CUPTI_LIBRARY libcupti.so.${CUDAToolkit_VERSION_MAJOR} HINTS ${cupti_homes} PATH_SUFFIXES lib64 lib)
if(NOT WT_CUPTI_INCLUDE OR NOT WT_CUPTI_LIBRARY)
    message(STATUS "The CUDA toolkit has no CUPTI: this build lacks --engine timeline")
    return()
endif()

add_library(wt_timeline MODULE
    activities.c
    engine.c
    graphs.c
    launches.c
    memory.c
    records.c
    streams.c
    transfers.c
    waits.c
)
target_include_directories(wt_timeline SYSTEM PRIVATE ${WT_CUPTI_INCLUDE})
target_link_libraries(wt_timeline PRIVATE wt_entries wt_driver ${WT_CUPTI_LIBRARY})
target_link_options(wt_timeline PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
# Where the process has loaded a CUPTI of this name already, as PyTorch does, the engine uses that one.
set_target_properties(wt_timeline PROPERTIES
    OUTPUT_NAME warptrace-timeline LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WT_LIBRARY_DIR}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${WT_ENGINE_RPATH}")
wt_use_nvidia_file(${WT_CUPTI_LIBRARY} libcupti.so.${CUDAToolkit_VERSION_MAJOR})
install(TARGETS wt_timeline LIBRARY DESTINATION ${WT_LIBRARY_DIR})
