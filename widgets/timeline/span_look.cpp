#include "widgets/timeline/span_look.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/report/pages/step_notes.h"
#include "analysis/report/palette.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/theme/theme.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

// "Step 3 · 383 ms · cold"
QString gpuStepLabel(const Profile& profile, const StepTiming& timing) {
    const Step& step = profile.steps[timing.row];
    std::vector<std::string> parts{"Step " + std::to_string(step.number),
                                   formatTime(timing.window.duration())};
    if (step.batch) parts.emplace_back(batchKindKey(step.batch->kind));
    if (timing.isSlow || timing.state != StepState::Warm) parts.push_back(stepStateText(timing));
    return qt(join(parts, " · "));
}

QString idleLabel(const Profile& profile, const IdleSlice& slice) {
    const std::string length = formatTime(slice.range.duration());
    if (!profile.supports(Capability::Launches)) return qt(length + " idle");
    return qt(std::string(idleCauseLabel(slice.cause)) + " · " + length);
}

}  // namespace

SpanPalette::SpanPalette(const Timeline& timeline)
    : m_timeline(timeline),
      m_surface(theme().surface.rgb()),
      m_neutral(mixed(m_surface, theme().faint.rgb(), theme().isDark ? 0.8 : 0.6)),
      m_accent(theme().accent.rgb()),
      m_frameColors(timeline.profile->trace.strings.size()) {
    for (const IdleCause cause : kIdleCauses) m_causeColors[indexOf(cause)] = colorOf(cause).rgb();
}

QRgb SpanPalette::color(SpanRef span) const {
    switch (m_timeline.tracks[span.track].kind) {
    case TrackKind::Steps:
    case TrackKind::GpuSteps: {
        const Step& step = m_timeline.profile->steps[stepRowOf(m_timeline, span)];
        return mixed(m_surface, m_accent, step.number % 2 == 0 ? 0.18 : 0.3);
    }
    case TrackKind::GpuAnnotations:
    case TrackKind::Annotations: return colorOfAnnotations().rgb();
    case TrackKind::Idle: return m_causeColors[indexOf(sliceOf(m_timeline, span).cause)];
    case TrackKind::Stream:
    case TrackKind::ExposedCommunication:
    case TrackKind::Ops:
    case TrackKind::Runtime: return callColor(callOf(m_timeline, span));
    case TrackKind::Frames:
    case TrackKind::FoldedFrames:
    case TrackKind::OwnFrames: break;
    }
    const StringId name = recordedName(m_timeline, span);
    if (m_frameColors[name] == 0) m_frameColors[name] = frameColor(name);
    return m_frameColors[name];
}

BarStyle SpanPalette::style(TrackId track) const {
    BarStyle style{.color =
                       [this, track](std::uint32_t row) {
                           return color({track, row});
                       },
                   .label =
                       [this, track](std::uint32_t row) {
                           return spanLabel(m_timeline, {track, row});
                       }};
    const TrackKind kind = m_timeline.tracks[track].kind;
    style.showsFillAsHeight = kind == TrackKind::Stream || kind == TrackKind::Idle ||
                              kind == TrackKind::ExposedCommunication || kind == TrackKind::Ops ||
                              kind == TrackKind::Runtime;
    return style;
}

QRgb SpanPalette::callColor(CallId call) const {
    if (call == kNone<CallId>) return m_neutral;
    const Profile& profile = *m_timeline.profile;
    const OpGroup& group = profile.groups[profile.groupOf(call)];
    return qRgb(0, 0, 0) | categoryColor(group.category, group.kind);
}

// Each of the user's files has a tint of its own, modules share one, and the framework has none.
QRgb SpanPalette::frameColor(StringId name) const {
    constexpr std::array<QRgb, 5> kFileTints{0x3FA7A0, 0x5B9BD5, 0x7DB356, 0xC9A24B, 0xD08770};
    constexpr QRgb kModuleTint = 0x9B82D8;
    const std::string_view frame = m_timeline.profile->text(name);
    if (isFrameworkFrame(frame)) return mixed(m_surface, m_neutral, 0.6);
    const auto source = parseSourceLine(frame);
    const QRgb tint =
        isModuleFrame(frame)
            ? kModuleTint
            : kFileTints[stableHash(source ? source->file : frame) % kFileTints.size()];
    return mixed(m_surface, tint, 0.42);
}

QString spanLabel(const Timeline& timeline, SpanRef span) {
    const Profile& profile = *timeline.profile;
    switch (timeline.tracks[span.track].kind) {
    case TrackKind::Steps: return QString("Step %1").arg(profile.steps[span.row].number);
    case TrackKind::GpuSteps:
        return gpuStepLabel(profile, timeline.tracks[span.track].steps[span.row]);
    case TrackKind::Stream: {
        const PathId path = profile.links[eventOf(timeline, span)].path;
        return qt(profile.nameOf(profile.paths[path].kernel).shortName);
    }
    case TrackKind::GpuAnnotations:
        return qt(profile.text(recordedName(timeline, span))) + " · " +
               qt(formatTime(timeline.range(span).duration()));
    case TrackKind::ExposedCommunication:
        return qt(formatTime(timeline.range(span).duration()) + " exposed");
    case TrackKind::Idle: return idleLabel(profile, sliceOf(timeline, span));
    case TrackKind::FoldedFrames: {
        // Every module has its `forward` folded into it, so to say so on each would be noise.
        const std::string_view frame = profile.text(recordedName(timeline, span));
        return withWrapperCount(
            frameLabel(frame),
            isModuleFrame(frame) ? 0 : timeline.tracks[span.track].wrappers[span.row]);
    }
    case TrackKind::Frames:
    case TrackKind::OwnFrames: return frameLabel(profile.text(recordedName(timeline, span)));
    default: return qt(profile.text(recordedName(timeline, span)));
    }
}

}  // namespace roofwalk
