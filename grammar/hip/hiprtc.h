// Everything that HIP declares here is part of the main API.
#pragma once

#include <hip/hip_runtime_api.h>
