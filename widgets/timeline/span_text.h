#pragma once

#include "analysis/layout/timeline.h"
#include "analysis/schedule/host_work.h"
#include "widgets/common/painting.h"
#include "widgets/common/rich_text.h"

// What the timeline says of a span.
namespace roofwalk {

QString spanTitle(const Timeline& timeline, SpanRef span);

HoverCard spanCard(const Timeline& timeline, SpanRef span, const QColor& color);

// Its name, its times, and how it relates to its launch. For idle time, its cause and its step.
RichText spanDetails(const Timeline& timeline, SpanRef span);

// What the launching thread did during some idle time, from its hostWorkDuring().
RichText hostWorkText(const Profile& profile, const IdleSlice& slice, const HostWork& work);

}  // namespace roofwalk
