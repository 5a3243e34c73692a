// Cancels a load at ten points through it, and prints the longest wait for it to stop.

#include <iostream>
#include <thread>

#include "analysis/base/format.h"
#include "analysis/findings/finding.h"
#include "analysis/run/open_run.h"

int main(int argc, char** argv) {
    using namespace roofwalk;
    using Clock = std::chrono::steady_clock;
    if (argc != 2) {
        std::cerr << "usage: bench_cancel TRACE\n";
        return 2;
    }
    const auto load = [&](const std::stop_token& stop) {
        try {
            const Job job{stop};
            findingsOf(breakDown(openRun({argv[1]}, job), {}, job), job);
        } catch (const Cancelled&) {
            // As asked.
        }
    };
    const auto start = Clock::now();
    load({});
    const Nanos whole = Clock::now() - start;

    Nanos longest{};
    for (int tenth = 0; tenth < 10; ++tenth) {
        std::jthread loading(load);
        std::this_thread::sleep_for(whole * (2 * tenth + 1) / 20);
        const auto asked = Clock::now();
        loading.request_stop();
        loading.join();
        longest = std::max<Nanos>(longest, Clock::now() - asked);
    }
    std::cout << "Cancel returns within " << formatTime(longest) << " of a " << formatTime(whole)
              << " load\n";
}
