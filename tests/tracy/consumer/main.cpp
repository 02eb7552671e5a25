#include <tracy/Tracy.hpp>

extern "C" void work(void);

int main() {
    ZoneScoped;
    work();
}
