#pragma once

#include "analysis/base/job.h"
#include "app/cli/command.h"

namespace roofwalk::cli {

// Shows a job's progress on one line of a terminal, and clears the line when it goes.
class ProgressLine {
public:
    explicit ProgressLine(Console& console);
    ProgressLine(const ProgressLine&) = delete;
    ~ProgressLine();
    const Job& job() const { return m_job; }

private:
    Console& m_console;
    Job m_job;
    std::string m_shown;
};

}  // namespace roofwalk::cli
