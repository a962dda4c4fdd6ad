// Libraries such as rocPRIM include this by name.
#pragma once

#include <hip/hip_runtime.h>
