wt_add_test(channel wt_link)
wt_add_test(preload wt_link wt_test_command)
add_dependencies(test_inject_preload producer wt_preload)

add_library(fake_allocator MODULE fake_allocator.c)
set_target_properties(fake_allocator PROPERTIES OUTPUT_NAME c10_cuda)
add_library(fake_engine MODULE fake_engine.c)
set_target_properties(fake_engine PROPERTIES OUTPUT_NAME warptrace-fake)
target_compile_definitions(fake_engine PRIVATE WT_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(fake_engine PRIVATE $<TARGET_NAME_IF_EXISTS:wt_entries> wt_link)
wt_add_test(frameworks wt_model wt_test_command)
add_dependencies(test_inject_frameworks fake_allocator fake_engine)
# NVTX comes with the toolkit.
if(TARGET wt_entries)
    find_package(CUDAToolkit REQUIRED)
    add_library(annotated MODULE annotated.c)
    target_include_directories(annotated SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    add_dependencies(test_inject_frameworks annotated)
endif()

add_library(exiting_library SHARED exiting_library.c)
wt_add_test(forks wt_test_support wt_link exiting_library)

if(TARGET wt_warp)
    find_package(CUDAToolkit REQUIRED)
    wt_add_test(choosing wt_base)
    target_sources(test_inject_choosing PRIVATE
        ${PROJECT_SOURCE_DIR}/inject/warp/choosing.c ${PROJECT_SOURCE_DIR}/inject/warp/patching.c)
    target_include_directories(test_inject_choosing SYSTEM PRIVATE
        ${CUDAToolkit_INCLUDE_DIRS} ${WT_SANITIZER_INCLUDE})
    # No driver reads the patches, so any file serves.
    target_compile_definitions(test_inject_choosing PRIVATE WT_PATCHES_FILE="${CMAKE_CURRENT_LIST_FILE}")
endif()
