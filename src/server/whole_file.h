#include "common/whole_file.h"
