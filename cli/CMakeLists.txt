add_executable(warptrace
    browse.c
    capture.c
    check.c
    collect.c
    command.c
    diff.c
    doctor.c
    dump.c
    explain.c
    export.c
    filter.c
    history.c
    info.c
    main.c
    narrowing.c
    options.c
    outputs.c
    progress.c
    query.c
    question.c
    record.c
    report.c
    triggers.c
)
target_link_libraries(warptrace PRIVATE
    wt_base
    wt_collector
    wt_describe
    wt_diff
    wt_export
    wt_format
    wt_history
    wt_output
    wt_query
    wt_report
    wt_tui
    ${CMAKE_DL_LIBS}
)
set_target_properties(warptrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS warptrace RUNTIME DESTINATION bin)

# A toolkit without nvdisasm gets it from scripts/setup. The command looks for it beside the injector.
set(fetched_nvdisasm ${PROJECT_SOURCE_DIR}/.deps/nvidia/bin/nvdisasm)
if(EXISTS ${fetched_nvdisasm})
    wt_use_nvidia_file(${fetched_nvdisasm} nvdisasm)
endif()
