/* Takes a demangled name apart. For trace.c. */
#ifndef WT_ANALYZER_MODEL_SIGNATURE_H
#define WT_ANALYZER_MODEL_SIGNATURE_H

#include "analyzer/model/trace.h"

/* Fills a zeroed signature, which borrows from the function. False if memory ran out; free it all the same.
 */
bool wt_signature_parse(wt_signature *signature, const wt_function *function);
void wt_signature_free(wt_signature *signature);

#endif
