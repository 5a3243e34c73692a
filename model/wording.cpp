#include "model/wording.h"

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/report/pages/memory_page.h"
#include "model/qt_text.h"

namespace roofwalk {

std::string boundText(Bound bound) {
    return std::string(boundKey(bound)) + "-bound";
}

std::string roofText(const Efficiency& efficiency) {
    const std::string least = formatPercent(efficiency.ofPeak);
    const std::string most = formatPercent(efficiency.ofPeakAtMost.value_or(efficiency.ofPeak));
    return (least == most ? least : least + " to " + most) +
           (efficiency.underComputeRoof ? " of peak FLOP/s" : " of peak bandwidth");
}

std::string numberedSubject(const Findings& findings, std::size_t row) {
    return std::to_string(row + 1) + ". " + findings.ranked[row].subject;
}

std::string hostMatchText(const Profile& profile, const HostMatch& match) {
    return elide(hostSpanLabel(profile.trace, match.longest), 56) + ": " + formatTime(match.time) +
           " in " + counted(match.runs, "run");
}

QString frameLabel(std::string_view frame) {
    if (isModuleFrame(frame)) return qt(moduleClass(frame));
    if (const auto source = parseSourceLine(frame))
        return qt(source->function) + "  " + qt(fileAndLine(*source));
    for (const std::string_view prefix : {"<built-in function ", "<built-in method "}) {
        if (!frame.starts_with(prefix)) continue;
        frame.remove_prefix(prefix.size());
        return qt(frame.substr(0, frame.find_first_of(" >")));
    }
    return qt(frame);
}

std::string withNote(const std::string& tip, const std::string& note) {
    return note.empty() ? tip : tip + "\nNote: " + note;
}

std::string whyNoPathMemory(const Breakdown& breakdown) {
    return breakdown.supports(Capability::Memory) ? "Not known for this part of the run"
                                                  : whyNoMemory(breakdown).plain();
}

std::string momentText(const Profile& profile, Nanos moment) {
    return "+" + formatTime(std::max(Nanos{}, moment - profile.trace.extent.start));
}

std::string borrowedFramesText(const Profile& profile) {
    if (!profile.capture || !profile.stacks.has(FrameKind::Python)) return {};
    const std::string from = " borrowed from " + elide(profile.capture->name, 60) + ".";
    const auto hasFrames = [](const Thread& thread) { return thread.frames.size() > 0; };
    if (std::ranges::none_of(profile.trace.threads, hasFrames)) return "These frames are" + from;
    return profile.capture->matched > Nanos{} ? "Frames inside graph replays are" + from : "";
}

}  // namespace roofwalk
