#include "common/containers.h"
