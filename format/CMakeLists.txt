add_library(wt_format STATIC
    arena.c
    batch.c
    catalog.c
    codec/decode.c
    codec/encode.c
    codec/packing.c
    codec/predictor.c
    container.c
    ledger.c
    names.c
    reader.c
    records.c
    summary.c
    writer.c
)
target_link_libraries(wt_format PUBLIC wt_base PRIVATE wt::z)
