add_library(wt_fuzz STATIC fuzz.c)
target_link_libraries(wt_fuzz PUBLIC wt_format)

# wt_add_fuzzer(NAME SEEDS [LIBRARIES...]) builds NAME.c as fuzz_NAME. SEEDS are globs of further inputs than inputs/NAME/*.
# Without libFuzzer it is the test fuzz.NAME, which runs each input once.
function(wt_add_fuzzer name seeds)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE wt_fuzz ${ARGN})
    target_compile_definitions(fuzz_${name} PRIVATE
        WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WT_IS_FUZZING=$<BOOL:${WARPTRACE_FUZZ}>)
    list(TRANSFORM seeds PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/* ${seeds})
    if(WARPTRACE_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        list(JOIN inputs , inputs)
        file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.seeds "${inputs}")
    else()
        target_link_libraries(fuzz_${name} PRIVATE wt_fuzz_replay)
        add_test(NAME fuzz.${name} COMMAND fuzz_${name} ${inputs})
        set_tests_properties(fuzz.${name} PROPERTIES TIMEOUT 600)
    endif()
endfunction()

add_library(wt_fuzz_replay STATIC replay.c)
target_link_libraries(wt_fuzz_replay PRIVATE wt_test_support)

wt_add_fuzzer(listing "" wt_symbols)
wt_add_fuzzer(reference "examples/traces/*.npy" wt_diff)
wt_add_fuzzer(predicate "" wt_analysis wt_query)
wt_add_fuzzer(rules "" wt_analysis)
wt_add_fuzzer(channel "" wt_collector wt_test_gpu wt_test_support)

# Traces of few records and many kinds. The target holds the whole command, with its main renamed.
set(traces async_copy_wait bulk_copy cluster_exchange device_malloc.fixed fence_scope graph_edge grid_sync
    mapped_and_managed.fixed named_barriers pitched_volume.fixed release_acquire_flag spin_lock split_barrier
    stream_ordered_free streams_with_events work_queue)
list(TRANSFORM traces REPLACE .+ examples/traces/\\0.wtrace)
wt_add_fuzzer(trace "${traces};tests/format/*.wtrace" $<TARGET_PROPERTY:warptrace,LINK_LIBRARIES> wt::z)
set(main ${PROJECT_SOURCE_DIR}/cli/main.c)
set_source_files_properties(${main} PROPERTIES COMPILE_OPTIONS "-Dmain=warptrace_main;-Wno-missing-prototypes")
target_sources(fuzz_trace PRIVATE ${main} $<FILTER:$<TARGET_OBJECTS:warptrace>,EXCLUDE,/main\\.c>)
