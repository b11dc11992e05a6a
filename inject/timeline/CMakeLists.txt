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
# Where the process has loaded a CUPTI of this name already, as PyTorch does, the engine uses that one.
wt_make_engine(timeline ${WT_CUPTI_LIBRARY})
