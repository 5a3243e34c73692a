#include "analysis/import/stream/defects.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/ids.h"

namespace roofwalk {
namespace {

struct DefectWording {
    std::string_view kind;
    std::string_view noun;
    std::string_view message;  // {0} is the counted noun, {1} the first offset
};

// In the order of Defect.
constexpr std::array<DefectWording, 16> kDefectWordings{{
    {"unescaped-quote", "string",
     "Repaired {0} with unescaped quotes, first at byte {1}. Times are unaffected."},
    {"control-character", "string",
     "Repaired {0} with raw control characters, first at byte {1}. Times are unaffected."},
    {"invalid-utf8", "string",
     "Replaced bytes that are not UTF-8 in {0}, first at byte {1}. Times are unaffected."},
    {"bad-escape", "string",
     "Repaired {0} with bare backslashes, first at byte {1}. Times are unaffected."},
    {"bare-value", "value",
     "Ignored {0} that JSON does not allow (such as inf, N/A or 0x1f), first at byte {1}, and "
     "kept the rest of each event."},
    {"missing-value", "key",
     "Ignored {0} with no value, first at byte {1}, and kept the rest of each event."},
    {"misplaced-comma", "comma",
     "Repaired {0} (stray or missing), first at byte {1}. No event was lost."},
    {"negative-duration", "event",
     "Gave zero length to {0} with a negative duration, first at byte {1}. Such an event had not "
     "ended when the recording stopped."},
    {"lost-duration", "GPU event",
     "GPU time is too low, as it lacks the duration of {0}, first at byte {1}. Record again for "
     "exact totals."},
    {"bad-time", "event",
     "Skipped {0} with a missing or impossible time, first at byte {1}, so totals may be low. "
     "Record again for exact totals."},
    {"skipped-event", "damaged piece",
     "Skipped {0} of the event list, first at byte {1}. The events there are lost, so totals may "
     "be low. Copy or record the trace again."},
    {"skipped-metadata", "damaged piece",
     "Skipped {0} outside the event list, first at byte {1}. No event was lost."},
    {"truncated", "",
     "The file is cut short at byte {1}. Every complete event before that was read, but totals "
     "may be low. Copy it again, or let the profiler finish writing."},
    {"corrupt-gzip", "",
     "The gzip data is corrupt at or before byte {1} of its content. What could be unpacked was "
     "read, but may be wrong or incomplete. Copy the file again."},
    {"corrupt-zstd", "",
     "The zstd data is corrupt at or before byte {1} of its content. What could be unpacked was "
     "read, but may be wrong or incomplete. Copy the file again."},
    {"trailing-data", "",
     "Ignored what follows the end of the trace at byte {1}. If this file is several traces "
     "joined together, open them one by one."},
}};

}  // namespace

void Defects::add(Defect defect, std::uint64_t offset) {
    Count& count = m_counts[indexOf(defect)];
    if (count.times++ == 0) count.firstByte = offset;
}

void Defects::add(const Defects& later, std::uint64_t base) {
    for (std::size_t kind = 0; kind < m_counts.size(); ++kind) {
        if (m_counts[kind].times == 0) {
            m_counts[kind].firstByte = base + later.m_counts[kind].firstByte;
        }
        m_counts[kind].times += later.m_counts[kind].times;
    }
}

bool Defects::empty() const {
    return std::ranges::all_of(m_counts, [](const Count& count) { return count.times == 0; });
}

std::vector<Warning> Defects::warnings() const {
    static_assert(kDefectWordings.size() == std::tuple_size_v<decltype(m_counts)>);
    std::vector<Warning> warnings;
    for (std::size_t kind = 0; kind < m_counts.size(); ++kind) {
        const auto& [times, firstByte] = m_counts[kind];
        if (times == 0) continue;
        const DefectWording& wording = kDefectWordings[kind];
        warnings.push_back(
            {.kind = std::string(wording.kind),
             .message = fmt::format(fmt::runtime(wording.message), counted(times, wording.noun),
                                    formatCount(static_cast<std::int64_t>(firstByte))),
             .count = times,
             .firstByte = firstByte});
    }
    return warnings;
}

}  // namespace roofwalk
