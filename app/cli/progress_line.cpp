#include "app/cli/progress_line.h"

#include <ostream>

#include <fmt/format.h>

namespace roofwalk::cli {
namespace {

constexpr std::string_view kClearLine = "\r\x1B[K";

}  // namespace

ProgressLine::ProgressLine(Console& console) : m_console(console) {
    if (!console.showsProgress) return;
    m_job.onProgress = [this](const Progress& progress) {
        std::string line(progress.stage);
        if (progress.total > 0) line += fmt::format(" {}%", 100 * progress.done / progress.total);
        if (line != m_shown) m_console.err << kClearLine << line << std::flush;
        m_shown = std::move(line);
    };
}

ProgressLine::~ProgressLine() {
    if (!m_shown.empty()) m_console.err << kClearLine << std::flush;
}

}  // namespace roofwalk::cli
