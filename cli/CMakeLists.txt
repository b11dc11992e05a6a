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

# The command looks for nvdisasm beside the injector.
if(EXISTS ${WT_FETCHED_NVDISASM})
    wt_use_nvidia_file(${WT_FETCHED_NVDISASM} nvdisasm)
endif()
