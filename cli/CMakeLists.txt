add_executable(warptrace
    command.c
    main.c
    options.c
)
target_link_libraries(warptrace PRIVATE
    wt_base
    wt_format
)
set_target_properties(warptrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS warptrace RUNTIME DESTINATION bin)
