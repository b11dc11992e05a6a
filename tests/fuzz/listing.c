/* nvdisasm's listing, and on through the analyses of its SASS. */
#include "collector/symbols/sass/attributes.h"
#include "format/batch.h"
#include "tests/fuzz/fuzz.h"

enum { PARAMETER_BASE = 0x210, PARAMETER_BYTES = 32 };

static void require_indexes_in_range(const wt_listing *listing)
{
    for (size_t i = 0; i < listing->instructions.count; i++) {
        const wt_instruction *instruction = &listing->instructions.items[i];
        fuzz_require(instruction->location == WT_NONE || instruction->location < listing->locations.count);
        fuzz_require(i == 0 || instruction[-1].offset < instruction->offset);
        fuzz_require(instruction->type <= WT_TYPE_F64);
    }
    for (size_t i = 0; i < listing->locations.count; i++) {
        const wt_location *place = &listing->locations.items[i];
        fuzz_require(place->source < listing->paths.count);
        fuzz_require(place->inlined_at == WT_NONE || place->inlined_at < i);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    char *output = strndup((const char *)data, size_bytes);
    size_t section_bytes = strlen(output);
    const char *section = wt_listing_find(output, "kernel", &section_bytes);
    wt_listing listing = {0};
    fuzz_require(wt_listing_parse(&listing, section ? section : output, section_bytes));
    const wt_section_facts facts = {.is_kernel = size_bytes % 4 != 0,
                                    .parameter_base = PARAMETER_BASE,
                                    .parameter_bytes = PARAMETER_BYTES};
    if (wt_derive_attributes(&listing, &facts)) require_indexes_in_range(&listing);
    wt_listing_free(&listing);
    free(output);
    return 0;
}
