/* SASS names only the first register of an operand; the rest follows from the operation and its modifiers. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_SHAPES_H
#define WT_COLLECTOR_SYMBOLS_SASS_SHAPES_H

#include "collector/symbols/sass/decode.h"

/* Sets the types, which operands are results, and how many registers each takes. */
void wt_shape_operands(wt_decoded *decoded);

#endif
