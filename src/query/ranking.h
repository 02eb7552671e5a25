#include "common/ranking.h"
