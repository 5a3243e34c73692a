#include "widgets/view_list.h"

#include "widgets/compare/compare_view.h"
#include "widgets/findings/findings_view.h"
#include "widgets/flame/flame_view.h"
#include "widgets/host/host_view.h"
#include "widgets/memory/memory_view.h"
#include "widgets/overview/overview_view.h"
#include "widgets/ranks/ranks_view.h"
#include "widgets/roofline/roofline_view.h"
#include "widgets/source/source_view.h"
#include "widgets/timeline/timeline_view.h"

namespace roofwalk {
namespace {

template <typename View>
DocumentView* makeView(Document& document) {
    return new View(document);
}

constexpr std::array kViews{
    ViewEntry{"overview", "Overview", makeView<OverviewView>, Company::Inspector},
    ViewEntry{"findings", "Findings", makeView<FindingsView>, Company::None},
    ViewEntry{"roofline", "Roofline", makeView<RooflineView>, Company::AllPanels},
    ViewEntry{"timeline", "Timeline", makeView<TimelineView>, Company::InspectorIfWide},
    ViewEntry{"flame", "Flame", makeView<FlameView>, Company::Inspector},
    ViewEntry{"host", "Host", makeView<HostView>, Company::None},
    ViewEntry{"memory", "Memory", makeView<MemoryView>, Company::None},
    ViewEntry{"source", "Source", makeView<SourceView>, Company::InspectorIfWide},
    ViewEntry{"compare", "Compare", makeView<CompareView>, Company::InspectorIfWide},
    ViewEntry{"ranks", "Ranks", makeView<RanksView>, Company::InspectorIfWide},
};

}  // namespace

std::span<const ViewEntry> viewList() {
    return kViews;
}

QKeyCombination viewKey(std::size_t row) {
    static_assert(kViews.size() <= 10);
    // A bare 0 fits a chart.
    return row < 9 ? QKeyCombination(static_cast<Qt::Key>(Qt::Key_1 + row)) : Qt::CTRL | Qt::Key_0;
}

}  // namespace roofwalk
