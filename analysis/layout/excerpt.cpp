#include "analysis/layout/excerpt.h"

#include <map>
#include <set>

#include "analysis/profile/stack_walker.h"

namespace roofwalk {
namespace {

class ExcerptBuilder {
public:
    using Sort = ExcerptPiece::Sort;

    ExcerptBuilder(const Profile& profile, const ExcerptScope& scope)
        : m_profile(profile), m_trace(profile.trace), m_scope(scope) {
        m_excerpt.range = moved(scope.window);
    }

    void addStreams() {
        std::map<std::int64_t, ExcerptRow> streams;
        for (const EventId event : m_trace.gpu.ids()) {
            if (m_trace.gpu.start[event] >= m_scope.window.end) break;
            const TimeRange range = m_trace.gpu.range(event);
            if (!isInWindow(range) || m_trace.deviceOf(event) != m_scope.device) continue;
            const EventLinks& links = m_profile.links[event];
            const Path& path = m_profile.paths[links.path];
            const OpGroup& group = m_profile.groups[path.group];
            add(streams[m_trace.streams[m_trace.gpu.stream[event]].number], range,
                m_profile.nameOf(path.kernel).shortName,
                {.category = group.category,
                 .kind = group.kind,
                 .group = path.group,
                 .event = event});
            if (links.thread != kNone<ThreadId>)
                m_processes.insert(m_trace.threads[links.thread].process);
        }
        for (auto& [number, row] : streams) {
            row.title = "Stream " + std::to_string(number);
            m_excerpt.addRow(std::move(row));
        }
    }

    // Queued time is a sliver after nearly every kernel, and shows as the gap that it is.
    void addIdleTime(std::span<const IdleSlice> slices) {
        ExcerptRow row{"Idle"};
        if (m_scope.window.start < m_trace.extent.start) {
            add(row, {m_scope.window.start, m_trace.extent.start}, "Not yet recording",
                {Sort::Unrecorded});
        }
        for (const IdleSlice& slice : slices) {
            if (slice.cause == IdleCause::Queued || !isInWindow(slice.range) ||
                m_trace.deviceOf(slice.next) != m_scope.device)
                continue;
            add(row, slice.range, idleCauseLabel(slice.cause),
                {.sort = Sort::Idle, .cause = slice.cause});
        }
        m_excerpt.addRow(std::move(row));
    }

    // An autograd thread follows the thread that it works for.
    void addThreads() {
        for (const bool isAutograd : {false, true}) {
            for (const ThreadId id : m_trace.threads.ids()) {
                const Thread& thread = m_trace.threads[id];
                const bool drivesGpu =
                    m_scope.device == kNone<DeviceId> || m_processes.contains(thread.process);
                if (!drivesGpu || isAutograd != (m_profile.waitingThread[id] != kNone<ThreadId>))
                    continue;
                m_excerpt.addRow(annotationsOf(thread));
                m_excerpt.addRow(outermostOpsOf(thread, isAutograd ? "Autograd" : "Host ops"));
            }
        }
    }

    Excerpt finish() { return std::move(m_excerpt); }

private:
    ExcerptRow annotationsOf(const Thread& thread) {
        ExcerptRow row{"Annotations"};
        const Spans& spans = thread.annotations;
        for (std::size_t at = 0; at < spans.size() && spans.start[at] < m_scope.window.end; ++at) {
            const std::string_view name = m_profile.text(spans.name[at]);
            if (isInWindow(spans.range(at)) && !stepNumber(name))
                add(row, spans.range(at), name, {Sort::Annotation});
        }
        return row;
    }

    ExcerptRow outermostOpsOf(const Thread& thread, const char* title) {
        ExcerptRow row{title};
        const Spans& spans = thread.ops;
        Nanos reached = Nanos::min();
        for (std::size_t at = 0; at < spans.size() && spans.start[at] < m_scope.window.end; ++at) {
            if (spans.start[at] < reached) continue;
            reached = spans.end[at];
            if (isInWindow(spans.range(at)))
                add(row, spans.range(at), m_profile.text(spans.name[at]), {Sort::Op});
        }
        return row;
    }

    bool isInWindow(TimeRange range) const { return overlap(range, m_scope.window) > Nanos{}; }

    TimeRange moved(TimeRange range) const {
        return {range.start - m_scope.origin, range.end - m_scope.origin};
    }

    void add(ExcerptRow& row, TimeRange range, std::string_view label, ExcerptPiece piece) {
        piece.label = m_excerpt.labels.intern(label);
        piece.length = range.duration();
        row.add(moved(clipped(range, m_scope.window)), piece);
    }

    const Profile& m_profile;
    const Trace& m_trace;
    const ExcerptScope m_scope;
    Excerpt m_excerpt;
    std::set<StringId> m_processes;  // that launched the work
};

}  // namespace

void ExcerptRow::add(TimeRange range, ExcerptPiece piece) {
    pieces.push_back(piece);
    start.push_back(range.start);
    end.push_back(range.end);
}

void Excerpt::addRow(ExcerptRow row) {
    if (row.pieces.empty()) return;
    LanePacker packer({row.start, row.end});
    for (std::uint32_t piece = 0; piece < row.pieces.size(); ++piece) packer.add(piece);
    row.lanes = packer.finish({});
    rows.push_back(std::move(row));
}

Excerpt excerptOf(const Profile& profile, const ExcerptScope& scope,
                  std::span<const IdleSlice> idle, const Job& job) {
    ExcerptBuilder builder(profile, scope);
    builder.addStreams();
    job.checkStop();
    builder.addIdleTime(idle);
    job.checkStop();
    builder.addThreads();
    return builder.finish();
}

}  // namespace roofwalk
