/** \file
 * Crosstide moves distributed arrays between decompositions. This header declares all of it.
 */
#ifndef CROSSTIDE_H
#define CROSSTIDE_H

#include "crosstide/argument_checks.h"
#include "crosstide/array.h"
#include "crosstide/config.h"
#include "crosstide/context.h"
#include "crosstide/core.h"
#include "crosstide/decomp.h"
#include "crosstide/device.h"
#include "crosstide/distribution.h"
#include "crosstide/exchange.h"
#include "crosstide/field.h"
#include "crosstide/idxlist.h"
#include "crosstide/mesh.h"
#include "crosstide/mosaic.h"
#include "crosstide/op.h"
#include "crosstide/redist.h"
#include "crosstide/registry.h"
#include "crosstide/remap.h"
#include "crosstide/sum.h"
#include "crosstide/weights_file.h"
#include "crosstide/xmap.h"
#include "crosstide/xmap_algebra.h"
#include "crosstide/xmap_vtable.h"

#endif
