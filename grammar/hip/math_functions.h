// The device maths is part of the main header.
#pragma once

#include <hip/hip_runtime.h>
