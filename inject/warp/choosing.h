/* Chooses which launches are recorded, where a filter leaves some out.
 *
 * From inside a launch on a created stream, patching never returns. So modules are patched or unpatched as
 * the driver's call begins, by what it is about to launch; each launch is then judged once it has its number.
 */
#ifndef WT_INJECT_WARP_CHOOSING_H
#define WT_INJECT_WARP_CHOOSING_H

#include "inject/warp/modules.h"

/* At the start of a driver call that may launch kernels. */
void wt_choose_patches(void);

/* At the start of a driver call that may lead to a graph. From then on no module changes, so all that hold a
 * wanted kernel are patched for good. */
void wt_settle_patches(void);
/* For a module that is being loaded and holds a wanted kernel. */
bool wt_patches_at_load(void);

/* Whether this launch of the current call is to be recorded, and can be. */
bool wt_is_chosen(const Sanitizer_LaunchData *launch, const wt_kernel *kernel, uint64_t number);

#endif
