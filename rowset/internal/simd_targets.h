#pragma once

// Include before any Highway header. The x86 targets left out would add compile time and no speed:
// those above AVX3_DL have nothing that these kernels use, and the others fall back one step.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS ((HWY_AVX3_DL - 1) | HWY_AVX3 | HWY_SSSE3)
#endif
