#pragma once

#include "analysis/layout/timeline.h"
#include "analysis/schedule/host_work.h"
#include "widgets/common/painting.h"
#include "widgets/common/rich_text.h"

// What the timeline says of a span.
namespace roofwalk {

HoverCard spanCard(const Timeline& timeline, SpanRef span, const QColor& color);

// Its name, its times, and how it relates to its launch.
RichText spanDetails(const Timeline& timeline, SpanRef span);

// Of a span on an idle track.
Gap gapOf(const Timeline& timeline, SpanRef span);
// What the launching thread did during a gap, from its hostWorkDuring().
RichText hostWorkText(const Profile& profile, const Gap& gap, const HostWork& work);

}  // namespace roofwalk
