#include "analysis/query/host_matches.h"

#include <algorithm>

#include "analysis/base/search_pattern.h"

namespace roofwalk {
namespace {

std::string hostNameLabel(std::string_view name) {
    return isModuleFrame(name) ? std::string(moduleInstance(name)) : frameText(name);
}

class HostSearch {
public:
    HostSearch(const Trace& trace, const Query& query)
        : m_trace(trace),
          m_pattern(query.search(), query.searchesByRegex()),
          m_rowOfName(trace.strings.size(), kUnseen) {}

    void add(ThreadId thread, SpanKind kind) {
        const Spans& spans = spansOf(m_trace.threads[thread], kind);
        std::vector<Nanos> countedUntil;  // by match
        for (std::uint32_t row = 0; row < spans.size(); ++row) {
            const HostSpan span{thread, kind, row};
            std::uint32_t& at = m_rowOfName[spans.name[row]];
            if (at == kUnseen) at = rowForNewName(span);
            if (at == kNone<std::uint32_t>) continue;
            countedUntil.resize(m_matches.size(), Nanos::min());
            const TimeRange range = spans.range(row);
            HostMatch& match = m_matches[at];
            ++match.runs;
            match.time += overlap(range, {std::max(countedUntil[at], range.start), range.end});
            countedUntil[at] = std::max(countedUntil[at], range.end);
            if (range.duration() > rangeOfSpan(m_trace, match.longest).duration())
                match.longest = span;
        }
    }

    std::vector<HostMatch> finish() {
        std::ranges::stable_sort(m_matches, std::greater(), &HostMatch::time);
        return std::move(m_matches);
    }

private:
    static constexpr std::uint32_t kUnseen = kNone<std::uint32_t> - 1;

    std::uint32_t rowForNewName(HostSpan span) {
        const std::string_view name = nameOfSpan(m_trace, span);
        if (!m_pattern.isIn(name) && !m_pattern.isIn(hostNameLabel(name)))
            return kNone<std::uint32_t>;
        m_matches.push_back({span});
        return static_cast<std::uint32_t>(m_matches.size() - 1);
    }

    const Trace& m_trace;
    SearchPattern m_pattern;
    Table<StringId, std::uint32_t> m_rowOfName;  // of m_matches
    std::vector<HostMatch> m_matches;
};

}  // namespace

std::vector<HostMatch> hostMatches(const Trace& trace, const Query& query, const Job& job) {
    if (query.search().empty()) return {};
    HostSearch search(trace, query);
    for (const ThreadId thread : trace.threads.ids()) {
        job.checkStop();
        for (const SpanKind kind : kSpanKinds) search.add(thread, kind);
    }
    return search.finish();
}

std::string hostSpanLabel(const Trace& trace, HostSpan span) {
    return hostNameLabel(nameOfSpan(trace, span));
}

}  // namespace roofwalk
