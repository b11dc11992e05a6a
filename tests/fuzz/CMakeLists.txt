add_library(wt_fuzz STATIC fuzz.c)
target_link_libraries(wt_fuzz PUBLIC wt_base)

# wt_add_fuzzer(NAME SEEDS [LIBRARIES...]) builds NAME.c as fuzz_NAME. SEEDS are globs of further inputs than inputs/NAME/*.
# Without libFuzzer it is the test fuzz.NAME, which runs each input once.
function(wt_add_fuzzer name seeds)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE wt_fuzz ${ARGN})
    target_compile_definitions(fuzz_${name} PRIVATE WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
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
wt_add_fuzzer(predicate "" wt_query)
wt_add_fuzzer(rules "" wt_analysis)
