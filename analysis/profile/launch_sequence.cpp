#include "analysis/profile/launch_sequence.h"

#include "analysis/base/sort_runs.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

bool isRealWork(const OpGroup& group) {
    if (group.category == Category::Elementwise)
        return containsAny(group.name, {"embedding", "index"});
    return isCompute(group.kind);
}

// As FSDP's ranges do: "FSDP::pre_forward (blocks.3)".
bool namesLayer(std::string_view annotation) {
    return containsAny(annotation, {"layers.", "layer.", "blocks.", "block.", ".h."});
}

class SequenceBuilder {
public:
    explicit SequenceBuilder(const Profile& profile) : m_profile(profile) {
        for (const StackId id : profile.stacks.ids()) {
            const StackNode& node = profile.stacks[id];
            m_modules.add(node.kind == FrameKind::Module ? node.name : moduleAround(node.parent));
        }
    }

    void addCalls() {
        std::optional<std::pair<ThreadId, std::uint32_t>> replay;  // the launch of the last beat
        for (const CallId id : m_profile.calls.ids()) {
            const Call& call = m_profile.calls[id];
            if (call.thread == kNone<ThreadId> || call.eventCount == 0) continue;
            std::vector<Beat>& beats = m_sequences[m_profile.trace.threads[call.thread].process];
            const EventId event = m_profile.callEvents[call.firstEvent];
            const std::pair launch(call.thread, m_profile.links[event].launch);
            const bool isReplayed = m_profile.launchRoleOf(event) == RuntimeRole::GraphLaunch;
            const Beat beat = beatOf(id);
            if (isReplayed && replay == launch) {
                extendReplay(beats.back(), beat);
            } else {
                beats.push_back(beat);
            }
            if (isReplayed) replay = launch;
        }
    }

    void addPauses(const Thread& thread) {
        const auto sequence = m_sequences.find(thread.process);
        if (sequence == m_sequences.end()) return;
        for (std::size_t row = 0; row < thread.runtime.size(); ++row) {
            const StringId name = thread.runtime.name[row];
            if (m_profile.roles[name] == RuntimeRole::Synchronize)
                sequence->second.push_back(pauseOf(name, thread.runtime.range(row)));
        }
        for (std::size_t row = 0; row < thread.annotations.size(); ++row) {
            const Nanos start = thread.annotations.start[row];
            sequence->second.push_back(pauseOf(thread.annotations.name[row], {start, start}));
        }
    }

    std::map<StringId, std::vector<Beat>> finish() {
        const auto startsFirst = [](const Beat& a, const Beat& b) {
            return a.range.start < b.range.start;
        };
        for (auto& [process, beats] : m_sequences) sortRuns(beats, startsFirst, {});
        return std::move(m_sequences);
    }

private:
    StringId moduleAround(StackId stack) const {
        return stack == kNone<StackId> ? StringId{} : m_modules[stack];
    }

    static std::uint32_t symbolOf(std::string_view text) {
        return static_cast<std::uint32_t>(hashText(text));
    }

    Beat beatOf(CallId id) {
        const PathId pathId = m_profile.calls[id].path;
        const auto describe = [&] {
            const Path& path = m_profile.paths[pathId];
            const OpGroup& group = m_profile.groups[path.group];
            const std::string module(m_profile.text(moduleAround(path.siteStack())));
            // Not the group's id: a scalar such as a random offset can differ in every step.
            const std::string work =
                group.name + shapeText(group.args) + m_profile.nameOf(path.kernel).full;
            return Beat{.exact = symbolOf(module + work),
                        .loose = symbolOf(module + group.name),
                        .launches = true,
                        .isRealWork = isRealWork(group),
                        .onlyCopies = group.kind == Kind::Memory,
                        .isInModule = !module.empty(),
                        .marksStep = path.phase == Phase::Optimizer};
        };
        Beat beat = m_beatOfPath.get(describe, pathId);
        beat.range = launchRangeOf(m_profile, id);
        beat.gpuTime = m_profile.calls[id].time;
        return beat;
    }

    // A sum, as the branches of a graph can run in any order.
    static void extendReplay(Beat& replay, const Beat& more) {
        replay.exact += more.exact;
        replay.loose += more.loose;
        replay.gpuTime += more.gpuTime;
        replay.isRealWork = true;
        replay.onlyCopies = false;
    }

    Beat pauseOf(StringId name, TimeRange range) {
        const auto describe = [&] {
            // "iteration 3" and "iteration 4" are the same beat, but two layers are not.
            std::string text(m_profile.text(name));
            if (!namesLayer(text)) std::erase_if(text, isDigit);
            const std::uint32_t symbol = symbolOf(text);
            return Beat{.exact = symbol,
                        .loose = symbol,
                        .marksStep = text.starts_with("Optimizer.step") || isLoaderFrame(text)};
        };
        Beat beat = m_beatOfName.get(describe, name);
        beat.range = range;
        return beat;
    }

    const Profile& m_profile;
    Table<StackId, StringId> m_modules;  // the innermost instance on each stack
    Memo<1, Beat> m_beatOfPath;
    Memo<1, Beat> m_beatOfName;
    std::map<StringId, std::vector<Beat>> m_sequences;
};

}  // namespace

TimeRange launchRangeOf(const Profile& profile, CallId id) {
    const Call& call = profile.calls[id];
    const Thread& thread = profile.trace.threads[call.thread];
    if (call.eventCount == 0) return thread.ops.range(call.op);
    return thread.runtime.range(profile.links[profile.callEvents[call.firstEvent]].launch);
}

std::map<StringId, std::vector<Beat>> launchSequences(const Profile& profile) {
    SequenceBuilder builder(profile);
    builder.addCalls();
    Table<ThreadId, bool> launches(profile.trace.threads.size());
    for (const Call& call : profile.calls) {
        if (call.thread != kNone<ThreadId>) launches[call.thread] = true;
    }
    // What other threads do is not in step with the launches.
    for (const ThreadId thread : launches.ids()) {
        if (launches[thread]) builder.addPauses(profile.trace.threads[thread]);
    }
    return builder.finish();
}

}  // namespace roofwalk
