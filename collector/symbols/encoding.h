/* The few facts that are read from machine code itself, because they are needed before nvdisasm can answer.
 */
#ifndef WT_COLLECTOR_SYMBOLS_ENCODING_H
#define WT_COLLECTOR_SYMBOLS_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As wt_cubin_is_plain_access, of the instruction that `code` points at. */
bool wt_encodes_plain_access(const uint8_t *code, unsigned architecture);

/* True if a kernel moves its stack pointer again after making its frame, as recursion and alloca do. The
 * cubin then states less stack than is used. */
bool wt_encodes_growing_stack(const uint8_t *code, size_t size_bytes);

/* The wt_instruction_flags of a function's tensor copies, together. */
uint32_t wt_encoded_tensor_copies(const uint8_t *code, size_t size_bytes);

#endif
