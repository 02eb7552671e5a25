// Kept for programs that include it.
#include "TracyApi.h"
