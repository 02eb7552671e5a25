// Each form of operator new, and the C++ library's containers and locks.
#include "subject.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

namespace game {
struct alignas(256) Wide {
    char bytes[3072];
};
struct Plain {
    char bytes[3001];
};

template <class Type>
static Type *use(Type *block) {
    __asm__ __volatile__("" : : "r"(block) : "memory");
    return block;
}

NAMED void forms() {
    delete use(new Plain);
    delete[] use(new char[3002]);
    delete[] use(new (std::nothrow) char[3003]);
    delete use(new Wide);
    std::vector<char> list(3073);
    use(list.data());
    volatile size_t too_much = SIZE_MAX / 4;
    MUST(!use(new (std::nothrow) char[too_much]));
    use(new char[3074]);
}

NAMED void take_turn(std::mutex &mutex) {
    const std::lock_guard<std::mutex> guard(mutex);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

NAMED void turns() {
    const auto mutex = std::make_unique<std::mutex>();
    const auto play = [&] {
        for (int i = 0; i < 20; i++)
            take_turn(*mutex);
    };
    std::thread one(play), two(play), three(play);
    one.join();
    two.join();
    three.join();
}
} // namespace game

int main(int argc, char **argv) {
    using namespace game;
    RUN_IF_ASKED(forms);
    RUN_IF_ASKED(turns);
    return 2;
}
