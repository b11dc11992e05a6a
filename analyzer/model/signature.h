/* Takes a demangled name apart. For the model's own files. */
#ifndef WT_ANALYZER_MODEL_SIGNATURE_H
#define WT_ANALYZER_MODEL_SIGNATURE_H

#include "analyzer/model/trace.h"

/* The part of a demangled name between its return type and its parameters; not terminated. */
const char *wt_name_proper(const char *name, size_t *length);

/* Fills a zeroed signature, which borrows from the function. False if memory ran out; free it all the same.
 */
bool wt_signature_parse(wt_signature *signature, const wt_function *function);
void wt_signature_free(wt_signature *signature);

#endif
