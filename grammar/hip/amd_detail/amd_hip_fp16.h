// Some programs include this part of HIP by name.
#pragma once

#include <hip/hip_fp16.h>
