// The device functions are part of the main header.
#pragma once

#include <hip/hip_runtime.h>
