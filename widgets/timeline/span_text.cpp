#include "widgets/timeline/span_text.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/report/pages/step_notes.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/summaries/span_parts.h"
#include "widgets/timeline/span_look.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestSpanName = 90;

Prose spanNameCode(std::string_view name) {
    return code(elide(name, kLongestSpanName));
}

// From the start of the launch call to the start of the work.
std::optional<Nanos> launchDelay(const Timeline& timeline, EventId event) {
    const std::optional<SpanRef> launch = launchOf(timeline, event);
    if (!launch) return std::nullopt;
    return timeline.profile->trace.gpu.start[event] - timeline.range(*launch).start;
}

Prose launchText(const Timeline& timeline, EventId event) {
    const std::optional<Nanos> delay = launchDelay(timeline, event);
    if (!delay) return "Its launch is not in the trace.";
    const Profile& profile = *timeline.profile;
    const OpGroup& group = profile.groups[profile.groupOf(event)];
    // The CPU's and the GPU's clocks can disagree by more than a launch takes.
    return prose("Started {} {} {}{}.", std::chrono::abs(*delay),
                 *delay < Nanos{} ? "before" : "after",
                 spanNameCode(profile.text(recordedName(timeline, *launchOf(timeline, event)))),
                 group.owner == Owner::Op ? " in " + spanNameCode(group.name) : Prose());
}

Prose latenessText(const Timeline& timeline, const Gap& gap) {
    if (gap.next == kNone<EventId>) return "No more GPU work follows.";
    const std::optional<bool> isLate = isHostLate(*timeline.profile, gap);
    if (!isLate) return "The next launch is not in the trace.";
    const Nanos lag = timeline.range(*launchOf(timeline, gap.next)).start - gap.range.start;
    return prose("The next launch began {} {} the gap did.", *isLate ? lag : -lag,
                 *isLate ? "after" : "before");
}

// ", in step 3"; nothing for a run without steps.
std::string stepClause(const Timeline& timeline, SpanRef span) {
    const StepTiming* step = stepAround(timeline, span);
    return step ? ", in step " + std::to_string(timeline.profile->steps[step->row].number) : "";
}

Prose causeText(const Timeline& timeline, SpanRef span) {
    if (!timeline.profile->supports(Capability::Launches))
        return "Without launch calls, the trace cannot tell why.";
    const IdleSlice slice = sliceOf(timeline, span);
    const Gap gap = gapOf(timeline, span);
    return joinProse(
        {strong(std::string(idleCauseLabel(slice.cause)) + "."), idleCauseExplanation(slice.cause),
         gap.range == slice.range ? Prose()
                                  : prose("It is part of a gap of {}.", gap.range.duration()),
         latenessText(timeline, gap)},
        " ");
}

std::vector<TimePart> partsOfWindow(const Timeline& timeline, SpanRef span) {
    return partsOf(timeline.tracks[span.track].steps[span.row].split, 1,
                   timeline.profile->supports(Capability::Launches));
}

Prose gpuStepText(const Timeline& timeline, SpanRef span) {
    std::vector<std::string> parts;
    for (const TimePart& part : partsOfWindow(timeline, span))
        parts.push_back(partLabel(part) + " " + formatPercent(part.share));
    return prose("It is {}. {}", stepStateText(timeline.tracks[span.track].steps[span.row]),
                 asSentence(join(parts, " · ")));
}

Prose annotationRunText(const Timeline& timeline, SpanRef span) {
    const AnnotationRun& run = timeline.tracks[span.track].runs[span.row];
    const TimeRange host = timeline.range(onHost(timeline, span));
    return prose("This run launched {}, which ran for {}. On the host it took {} from {}.",
                 counted(run.events, "GPU event"), run.time, host.duration(),
                 momentText(*timeline.profile, host.start));
}

Prose relationText(const Timeline& timeline, SpanRef span) {
    const Profile& profile = *timeline.profile;
    if (timeline.tracks[span.track].kind == TrackKind::GpuSteps) return gpuStepText(timeline, span);
    if (timeline.tracks[span.track].kind == TrackKind::GpuAnnotations)
        return annotationRunText(timeline, span);
    const CallId call = callOf(timeline, span);
    if (call == kNone<CallId>) return {};
    switch (timeline.tracks[span.track].kind) {
    case TrackKind::Idle: return causeText(timeline, span);
    case TrackKind::Stream: return launchText(timeline, eventOf(timeline, span));
    case TrackKind::ExposedCommunication:
        return prose("No compute kernel hides this part of {}.",
                     spanNameCode(opLabel(profile.groups[profile.groupOf(call)])));
    case TrackKind::Runtime: {
        const SpanRef work = spanOf(timeline, eventOf(timeline, span));
        return prose("Launched {}.", spanNameCode(spanLabel(timeline, work).toStdString()));
    }
    default: break;
    }
    const Call& run = profile.calls[call];
    if (run.eventCount == 0) return prose("{} of that is outside the ops within it.", run.cpuTime);
    return prose("Launched {}, which ran for {}.", counted(run.eventCount, "GPU event"), run.time);
}

}  // namespace

QString spanTitle(const Timeline& timeline, SpanRef span) {
    switch (timeline.tracks[span.track].kind) {
    case TrackKind::Idle: return "GPU idle";
    case TrackKind::GpuSteps:
        return QString("Step %1 on the GPU")
            .arg(timeline.profile->steps[stepRowOf(timeline, span)].number);
    case TrackKind::GpuAnnotations: return spanLabel(timeline, onHost(timeline, span));
    case TrackKind::ExposedCommunication: return "Exposed communication";
    case TrackKind::FoldedFrames:
        return frameLabel(timeline.profile->text(recordedName(timeline, span)));
    default: return spanLabel(timeline, span);
    }
}

HoverCard spanCard(const Timeline& timeline, SpanRef span, const QColor& color) {
    const Profile& profile = *timeline.profile;
    const TrackKind kind = timeline.tracks[span.track].kind;
    const TimeRange range = timeline.range(span);
    const auto exactMoment = [&](Nanos time) {
        return qt("+" + formatExactTime(time - profile.trace.extent.start));
    };
    HoverCard card{color, spanTitle(timeline, span)};
    card.facts = {{"Duration", qt(formatTime(range.duration()))},
                  {"Start", exactMoment(range.start)},
                  {"End", exactMoment(range.end)}};
    const CallId call = callOf(timeline, span);
    if (kind == TrackKind::Idle) {
        card.subtitle = "Click to see why";
        const bool isKnown = profile.supports(Capability::Launches);
        card.facts.prepend(
            {"Cause", isKnown ? qt(idleCauseLabel(sliceOf(timeline, span).cause)) : "unknown"});
    } else if (kind == TrackKind::GpuSteps) {
        card.subtitle = qt(capitalised(stepStateText(timeline.tracks[span.track].steps[span.row])));
        for (const TimePart& part : partsOfWindow(timeline, span))
            card.facts.emplaceBack(qt(partLabel(part)), qt(formatTime(part.time)));
    } else if (kind == TrackKind::GpuAnnotations) {
        const AnnotationRun& run = timeline.tracks[span.track].runs[span.row];
        card.subtitle = "From its first GPU event to its last";
        card.facts.emplaceBack("GPU time", qt(formatTime(run.time)));
        card.facts.emplaceBack("GPU events", qt(formatCount(run.events)));
    } else if (call != kNone<CallId>) {
        const OpGroup& group = profile.groups[profile.groupOf(call)];
        const bool namesOp = kind != TrackKind::Ops && group.owner == Owner::Op;
        card.subtitle =
            qt(group.collective ? opLabel(group)
                                : (namesOp ? group.name + " " : "") + argumentsText(group));
        card.facts.emplaceBack("Category", qt(categoryLabel(group.category, group.kind)));
    } else if (holdsFrames(kind)) {
        card.subtitle = qt(elide(profile.text(recordedName(timeline, span)), 52));
    }
    if (kind == TrackKind::FoldedFrames) {
        if (const int count = timeline.tracks[span.track].wrappers[span.row]; count > 0)
            card.facts.emplaceBack("Folded in (U)", qt(counted(count, "wrapper")));
    }
    return card;
}

RichText spanDetails(const Timeline& timeline, SpanRef span) {
    const TimeRange range = timeline.range(span);
    const std::string title = elide(spanTitle(timeline, span).toStdString(), kLongestSpanName);
    const bool isIdle = timeline.tracks[span.track].kind == TrackKind::Idle;
    return rich::text(prose("{} for {} from {}{}. {}", strong(title), range.duration(),
                            momentText(*timeline.profile, range.start),
                            isIdle ? stepClause(timeline, span) : std::string(),
                            relationText(timeline, span)));
}

RichText hostWorkText(const Profile& profile, const IdleSlice& slice, const HostWork& work) {
    const std::vector<BusyFrame>& chain = work.chain;
    const ThreadId thread = profile.links[slice.next].thread;
    if (thread == kNone<ThreadId>) return {};
    const auto codeOf = [&](const BusyFrame& frame) {
        return spanNameCode(frameText(profile.text(frame.name)));
    };
    const BusyFrame* blamed = frameToBlame(profile, work);
    Prose words = " No one thing filled that time on the launching thread.";
    if (blamed) {
        words =
            prose(" The launching thread spent {} in {}{}.", blamed->time, strong(codeOf(*blamed)),
                  blamed == &chain.back()
                      ? Prose()
                      : prose(", and {} of that in {}", chain.back().time, codeOf(chain.back())));
    }
    RichText text = rich::text(words);
    const Prose& stacks = profile.trace.recorder.stacks;
    if (profile.trace.threads[thread].frames.size() == 0 && !stacks.empty()) {
        text += rich::muted(" Record with " + stacks.plain() + " to see its Python code.");
    }
    return text;
}

}  // namespace roofwalk
