// The numbers of system calls that an old C library lacks, for a case that makes them itself.
#pragma once

#include "base/system_calls.hpp"
