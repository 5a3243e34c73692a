#include "widgets/findings/finding_card.h"

#include <QTimer>

#include "analysis/base/format.h"
#include "analysis/report/replay/replay_plan.h"
#include "widgets/commands/export_replay.h"
#include "widgets/summaries/finding_text.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

Html cardHead(TextBlock& block, Document& document, std::size_t row) {
    const Finding& finding = document.findings().ranked[row];
    const Html title =
        block.link(html::colored(html::strong(html::prose(finding.title)), theme().text),
                   [&document, row] { document.selectFinding(row); });
    Html category = html::muted("Whole run");
    if (finding.category) {
        const Kind kind = *finding.category != Category::Other || finding.groups.empty()
                              ? Kind::None
                              : document.profile().groups[finding.groups.front()].kind;
        category = html::swatch(colorOf(*finding.category, kind)) +
                   html::muted(categoryLabel(*finding.category, kind));
    }
    const Html likely =
        finding.likely ? html::colored(html::text("likely"), theme().warning) : Html();
    return html::paragraph(title, 0) +
           html::paragraph(html::dotted({category, html::muted(formatTime(finding.time)),
                                         findingFigures(document.unsearched(), finding), likely}),
                           2) +
           findingEvidence(finding);
}

Html cardFoot(TextBlock& block, Document& document, const Finding& finding) {
    Html limits;
    for (const Prose& limit : finding.limits) limits += html::prose(limit) + html::text(" ");
    std::vector<Html> overlaps;
    for (const std::size_t other : finding.overlaps) {
        overlaps.push_back(block.link(html::text(std::to_string(other + 1) + ". " +
                                                 document.findings().ranked[other].subject),
                                      [&document, other] { document.selectFinding(other); }));
    }
    return html::facts(
        {{"Called from", findingSites(finding)},
         {"Saving", finding.saving ? html::muted(html::prose(finding.saving->assumption)) : Html()},
         {"Overlaps", html::dotted(overlaps)},
         {"Limits", html::muted(limits)}});
}

// Empty if none of the finding's ops can be replayed.
Html replayLink(TextBlock& block, Document& document, std::size_t row) {
    const auto refused = [&](GroupId id) {
        return whyNotReplayable(document.profile().groups[id]).has_value();
    };
    if (std::ranges::all_of(document.findings().ranked[row].groups, refused)) return {};
    // The window is the dialog's parent, as a reload can replace this card while it is open.
    return block.link(html::text("Export replay…"), [&block, &document, row] {
        QWidget* window = block.window();
        document.selectFinding(row);
        QTimer::singleShot(0, window, [window, &document] { askToExportReplay(window, document); });
    });
}

}  // namespace

FindingCard::FindingCard(Document& document, std::size_t row) : m_document(document), m_row(row) {
    const Finding& finding = document.findings().ranked[row];
    const QString name = QString("Finding %1").arg(row + 1);
    setObjectName(name);
    setAccessibleName(name);
    setLook(this, "card");
    const auto addBlock = [&](QBoxLayout* layout, const QString& part) {
        auto* block = new TextBlock(name + " " + part, 0);
        block->onClick([&document, row] { document.selectFinding(row); });
        layout->addWidget(block);
        return block;
    };

    QLabel* rank = mutedLabel(QString::number(row + 1));
    rank->setFont(uiFont(1, QFont::DemiBold));
    rank->setFixedWidth(em(1.4));
    QVBoxLayout* body = columnLayout(nullptr, 8);
    QHBoxLayout* layout = rowLayout(this, 2);
    layout->setContentsMargins(14, 12, 14, 12);
    layout->addWidget(rank, 0, Qt::AlignTop);
    layout->addLayout(body, 1);

    TextBlock* head = addBlock(body, "evidence");
    head->setContent(cardHead(*head, document, row));
    QHBoxLayout* paths = rowLayout(nullptr, 8);
    body->addLayout(paths);
    for (const auto& [title, advice] :
         {std::pair("Path A", &finding.pathA), {"Path B", &finding.pathB}}) {
        if (advice->pieces.empty()) continue;
        auto* well = new QFrame;
        setLook(well, "well");
        paths->addWidget(well, 1);
        QVBoxLayout* inside = columnLayout(well);
        inside->setContentsMargins(10, 8, 10, 7);
        TextBlock* block = addBlock(inside, title);
        const Html replay = advice == &finding.pathB ? replayLink(*block, document, row) : Html();
        block->setContent(html::paragraph(html::strong(html::text(title)), 0) +
                          html::paragraph(html::prose(*advice), 2) + html::paragraph(replay, 4));
        inside->addStretch();
    }
    TextBlock* foot = addBlock(body, "details");
    foot->setContent(cardFoot(*foot, document, finding));
}

void FindingCard::mousePressEvent(QMouseEvent*) {
    m_document.selectFinding(m_row);
}

}  // namespace roofwalk
