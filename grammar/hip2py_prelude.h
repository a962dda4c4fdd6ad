// Included before every HIP source: what hipcc provides to a file that includes nothing.
#pragma once
#pragma clang system_header

#include <hip/hip_common.h>
