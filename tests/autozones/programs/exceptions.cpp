#include "scenarios.h"

#include <lapse/lapse.h>

APART void leaf() {
    USE(0);
}

namespace game {
struct guard {
    __attribute__((noinline)) ~guard() { USE(this); }
};

APART void thrower(int value) {
    throw value;
}
} // namespace game

APART void middle() {
    game::guard guard;
    game::thrower(1);
}

APART void exceptions() {
    LAPSE_ZONE("manual");
    for (int i = 0; i < 2; i++) {
        try {
            middle();
        } catch (int) {
            leaf();
        }
    }
}

UNSEEN int main(int count, char **arguments) {
    OFFER(exceptions)
    return 2;
}
