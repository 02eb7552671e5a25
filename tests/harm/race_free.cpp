// A program with no race of its own, unless it is given an argument.
#include <tracy/Tracy.hpp>

#include <lapse/live.h>
#include <mutex>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

static TracyLockable(std::mutex, queue);
static int shared;

static void work(int index, bool races) {
    tracy::SetThreadName(("worker " + std::to_string(index % 3)).c_str());
    const std::string text(1500, 'x');
    for (int i = 0; i < 3000; i++) {
        ZoneScopedN("job");
        std::string name = "site " + std::to_string(i % 700);
        ZoneTransientN(transient, name.c_str(), true);
        if (i % 100 == 0) {
            ZoneScopedNS("with a stack", 8);
            ZoneText(text.data(), text.size());
            TracyMessageS(name.data(), name.size(), 4);
            TracyAllocN(&name, 8, "names");
            TracyFreeN(&name, "names");
            FrameMarkNamed("jobs");
            lapse_set_status("nothing*", LAPSE_OFF);
        }
        TracyPlot("index", int64_t{i});
        lapse_plot(lapse_plot_define(name.c_str()), i);
        if (races)
            shared++;
    }
}

static void work_and_queue(int index, bool races) {
    work(index, races);
    lapse_flush();
    std::lock_guard<LockableBase(std::mutex)> hold(queue);
}

int main(int count, char **) {
    for (int round = 0; round < 3; round++) {
        std::vector<std::thread> threads;
        threads.reserve(4);
        for (int i = 0; i < 4; i++)
            threads.emplace_back(work_and_queue, i, count > 1);
        lapse_snapshot("snapshot.lapse");
        for (std::thread &thread : threads)
            thread.join();
    }
    int status = 0;
    if (fork())
        wait(&status);
    else
        work(0, false);
    return status != 0;
}
