// Everything that kernels.h declares; see for_each_isa.h.

#include "core/math/special_kernels.h"
// The files below need the special functions.
#include "core/evidence/direction/array_kernels.h"
#include "core/evidence/direction/likelihood_kernels.h"
