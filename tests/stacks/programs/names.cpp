#include "subject.h"

namespace game {

template <typename T>
struct Box {
    FRAME void open(T) const { LAPSE_MESSAGE_STACK("names", 8); }
};

namespace {

struct Hidden {
    static INLINED void pass() {
        Box<int>().open(1);
        STAY();
    }
};

} // namespace

FRAME void play(const char *) {
    Hidden::pass();
}

} // namespace game

FRAME void use_names() {
    game::play("");
    STAY();
}
