// A program that listens. It marks a zone for each line of its input, under that line's text, and
// answers with what it knows of the profiler. A few lines are commands.
#include <lapse/live.h>
#include <tracy/Tracy.hpp>

#include <stdio.h>
#include <string.h>

static void print_parameter(void *data, uint32_t index, int32_t value) {
    printf("%s %u is %d\n", static_cast<const char *>(data), index, value);
}

static void obey(const char *line) {
    static char word[] = "parameter";
    if (strcmp(line, "startup") == 0) {
        tracy::StartupProfiler();
    } else if (strcmp(line, "shutdown") == 0) {
        tracy::ShutdownProfiler();
    } else if (strcmp(line, "request") == 0) {
        tracy::GetProfiler().RequestShutdown();
        while (!tracy::GetProfiler().HasShutdownFinished())
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else if (strcmp(line, "sample") == 0) {
        tracy::BeginSamplingProfiling();
    } else if (strcmp(line, "await") == 0) {
        while (!TracyIsConnected)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else if (strcmp(line, "parameter") == 0) {
        TracyParameterSetup(7, "speed", TracyParamTypeInt, 1);
        TracyParameterRegister(print_parameter, word);
    } else {
        ZoneTransientN(zone, line, true);
        FrameMark;
    }
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        obey(line);
        printf("%s: started %d, listening %d, connected %d\n", line, TracyIsStarted,
               lapse_is_listening(), TracyIsConnected);
    }
}
