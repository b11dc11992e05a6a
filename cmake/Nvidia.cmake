# NVIDIA's files. A build and `cmake --install` keep copies beside the engines; a package leaves them out, as NVIDIA's
# licence demands, and the engines then find them in the toolkit.

set(WT_LIBRARY_DIR lib/warptrace)

# A toolkit without nvdisasm gets it from scripts/setup.
set(WT_FETCHED_NVDISASM ${PROJECT_SOURCE_DIR}/.deps/nvidia/bin/nvdisasm)

# It must never lead to the toolkit's stand-in for the driver, in lib64/stubs.
set(WT_ENGINE_RPATH "$ORIGIN")
foreach(toolkit /usr/local/cuda-13 /usr/local/cuda)
    list(APPEND WT_ENGINE_RPATH ${toolkit}/compute-sanitizer ${toolkit}/lib64 ${toolkit}/extras/CUPTI/lib64)
endforeach()

# wt_use_nvidia_file(PATH NAME)
function(wt_use_nvidia_file path name)
    set(copy ${PROJECT_BINARY_DIR}/${WT_LIBRARY_DIR}/${name})
    configure_file(${path} ${copy} COPYONLY)
    install(PROGRAMS ${copy} DESTINATION ${WT_LIBRARY_DIR} COMPONENT nvidia)
endfunction()
