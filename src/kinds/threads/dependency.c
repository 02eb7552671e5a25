#include "kinds/threads/dependency.h"

#include "common/containers.h"

bool lp_depend(lp_dependencies *list, lp_dependency dependency) {
    if (dependency.begin >= dependency.end)
        return true;
    lp_dependency *added = LP_APPEND(list->all, list->count, list->capacity);
    if (added)
        *added = dependency;
    return added;
}
