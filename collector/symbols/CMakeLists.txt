add_library(wt_symbols STATIC
    binutils.c
    cache.c
    cubin.c
    disassembler.c
    encoding.c
    frames.c
    listing.c
    nvdisasm.c
    sass/attributes.c
    sass/control.c
    sass/dataflow.c
    sass/decode.c
    sass/literals.c
    sass/opcodes.c
    sass/ordering.c
    sass/provenance.c
    sass/shapes.c
    sass/types.c
    sources.c
    symbolizer.c
)
target_link_libraries(wt_symbols PUBLIC wt_format PRIVATE wt::bfd wt::z)
