find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
    message(FATAL_ERROR "cmocka is missing: install libcmocka-dev, or configure with -DBUILD_TESTING=OFF")
endif()

# wt_add_test(NAME [LIBRARIES...]) builds NAME_test.c, here, as the test FOLDER.NAME.
# A test that exits 77 is shown as skipped.
function(wt_add_test name)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set(target test_${folder}_${name})
    add_executable(${target} ${name}_test.c)
    target_link_libraries(${target} PRIVATE ${ARGN} ${CMOCKA_LIBRARY})
    target_compile_definitions(${target} PRIVATE
        WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WT_BUILD_DIR="${PROJECT_BINARY_DIR}")
    add_test(NAME ${folder}.${name} COMMAND ${target})
    set_tests_properties(${folder}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

if(WARPTRACE_SANITIZE)
    add_compile_definitions(WT_HAS_SANITIZER)
endif()

add_subdirectory(support)
add_subdirectory(analyzer)
add_subdirectory(base)
add_subdirectory(cli)
add_subdirectory(format)
add_subdirectory(collector)
add_subdirectory(examples)
add_subdirectory(fuzz)
add_subdirectory(gpu)
add_subdirectory(inject)
add_subdirectory(report)
add_subdirectory(packaging)
