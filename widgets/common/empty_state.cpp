#include "widgets/common/empty_state.h"

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "model/wording.h"

namespace roofwalk {
namespace {

EmptyReason whyNothingPasses(Document& document) {
    const Query& query = document.breakdown().query;
    if (query.search().empty() || query.filters.size() > 1) {
        return {"No work passes these filters",
                qt("They keep only what is: " + filtersText(query) + "."), "Remove the last filter",
                [&document, last = query.filters.back()] { document.removeFilter(last); }};
    }
    const QString search = "“" + qt(elide(query.search(), 24)) + "”";
    if (const std::vector<HostMatch>& onHost = *document.snapshot().hostMatches; !onHost.empty()) {
        return {"Only the host matches " + search,
                qt(hostMatchText(document.profile(), onHost.front()) + "."),
                "Show it on the timeline",
                [&document, span = onHost.front().longest] { document.showOnTimeline(span); }};
    }
    return {"Nothing matches " + search,
            "Search looks in the names of ops, kernels, shapes, categories, libraries, modules, "
            "annotations and frames.",
            "Clear search", [&document] { document.setSearch({}); }};
}

}  // namespace

std::optional<EmptyReason> whyNoOps(Document& document) {
    const Breakdown& breakdown = document.breakdown();
    if (!breakdown.groups.empty()) return std::nullopt;
    if (!document.unsearched().groups.empty()) return whyNothingPasses(document);
    if (!document.profile().groups.empty()) {
        return EmptyReason{"No work in this range", "The trace has work outside it.",
                           "Show the whole trace", [&document] { document.clearFilters(); }};
    }
    return EmptyReason{"This trace has no ops or kernels",
                       qt(document.profile().howToGet(Capability::GpuWork).plain())};
}

std::optional<EmptyReason> whyUnsupported(const Document& document, Capabilities needs) {
    const std::vector<Capability> lacking = document.breakdown().capabilities.lacking(needs);
    if (lacking.empty()) return std::nullopt;
    return EmptyReason{
        "This " + qt(document.profile().noun()) + " has no " + qt(capabilityNoun(lacking.front())),
        qt(document.profile().howToGet(lacking.front()).plain())};
}

EmptyState::EmptyState(QWidget* content)
    : m_content(content),
      m_remedy(textButton(
          {}, [this] { Callback{m_runRemedy}(); }, "outlined")) {
    m_notice->setObjectName("empty");
    QVBoxLayout* notice = columnLayout(m_notice, 6);
    notice->setContentsMargins(em(1.5), 4, em(1.5), 4);
    notice->addStretch(2);
    for (QLabel* label : {m_title, m_advice}) {
        label->setWordWrap(true);
        label->setAlignment(Qt::AlignCenter);
        label->setMinimumWidth(1);
        notice->addWidget(label);
    }
    notice->addSpacing(4);
    notice->addWidget(m_remedy, 0, Qt::AlignHCenter);
    notice->addStretch(3);

    QVBoxLayout* layout = columnLayout(this);
    layout->addWidget(m_content);
    layout->addWidget(m_notice);
    m_notice->hide();
}

void EmptyState::setReason(std::optional<EmptyReason> reason) {
    m_content->setVisible(!reason);
    m_notice->setVisible(reason.has_value());
    if (!reason) return;
    m_title->setText(reason->title);
    m_advice->setText(reason->advice);
    m_remedy->setText(reason->remedy);
    m_remedy->setVisible(!reason->remedy.isEmpty());
    m_runRemedy = std::move(reason->runRemedy);
}

}  // namespace roofwalk
