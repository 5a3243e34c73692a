#include "widgets/findings/finding_card.h"

#include <QTimer>

#include "analysis/base/format.h"
#include "analysis/replay/replay_plan.h"
#include "model/wording.h"
#include "widgets/commands/export_replay.h"
#include "widgets/common/text_block.h"
#include "widgets/summaries/finding_text.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

RichText cardHead(TextBlock& block, Document& document, std::size_t row) {
    const Finding& finding = document.findings().ranked[row];
    const RichText title =
        block.link(rich::colored(rich::strong(rich::prose(finding.title)), theme().text),
                   [&document, row] { document.selectFinding(row); });
    RichText category = rich::muted("Whole run");
    if (finding.category) {
        const Kind kind = *finding.category != Category::Other || finding.groups.empty()
                              ? Kind::None
                              : document.profile().groups[finding.groups.front()].kind;
        category = rich::swatch(colorOf(*finding.category, kind)) +
                   rich::muted(categoryLabel(*finding.category, kind));
    }
    const RichText likely =
        finding.likely ? rich::colored(rich::text("likely"), theme().warning) : RichText();
    return rich::paragraph(title, 0) +
           rich::paragraph(rich::dotted({category, rich::muted(formatTime(finding.time)),
                                         findingFigures(document.unsearched(), finding), likely}),
                           2) +
           findingEvidence(finding);
}

RichText cardFoot(TextBlock& block, Document& document, const Finding& finding) {
    RichText limits;
    for (const Prose& limit : finding.limits) limits += rich::prose(limit) + rich::text(" ");
    std::vector<RichText> overlaps;
    for (const std::size_t other : finding.overlaps) {
        overlaps.push_back(block.link(rich::text(numberedSubject(document.findings(), other)),
                                      [&document, other] { document.selectFinding(other); }));
    }
    return rich::facts(
        {{"Called from", findingSites(finding)},
         {"Saving",
          finding.saving ? rich::muted(rich::prose(finding.saving->assumption)) : RichText()},
         {"Overlaps", rich::dotted(overlaps)},
         {"Limits", rich::muted(limits)}});
}

// Empty if none of the finding's ops can be replayed.
RichText replayLink(TextBlock& block, Document& document, std::size_t row) {
    const auto refused = [&](GroupId id) {
        return whyNotReplayable(document.profile().groups[id]).has_value();
    };
    if (std::ranges::all_of(document.findings().ranked[row].groups, refused)) return {};
    // The window is the dialog's parent, as a reload can replace this card while it is open.
    return block.link(rich::text("Export replay…"), [&block, &document, row] {
        QWidget* window = block.window();
        document.selectFinding(row);
        QTimer::singleShot(0, window, [window, &document] { askToExportReplay(window, document); });
    });
}

}  // namespace

FindingCard::FindingCard(Document& document, std::size_t row)
    : m_document(document), m_row(row), m_paths(rowLayout(nullptr, 8)) {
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
    body->addLayout(m_paths);
    for (const auto& [title, advice] :
         {std::pair("Path A", &finding.pathA), {"Path B", &finding.pathB}}) {
        if (advice->pieces.empty()) continue;
        auto* well = new QFrame;
        setLook(well, "well");
        m_paths->addWidget(well, 1);
        QVBoxLayout* inside = columnLayout(well);
        inside->setContentsMargins(10, 8, 10, 7);
        TextBlock* block = addBlock(inside, title);
        const RichText replay =
            advice == &finding.pathB ? replayLink(*block, document, row) : RichText();
        block->setContent(rich::paragraph(rich::strong(rich::text(title)), 0) +
                          rich::paragraph(rich::prose(*advice), 2) + rich::paragraph(replay, 4));
        inside->addStretch();
    }
    TextBlock* foot = addBlock(body, "details");
    foot->setContent(cardFoot(*foot, document, finding));
}

// In narrow columns, names in code would break in the middle.
void FindingCard::resizeEvent(QResizeEvent*) {
    m_paths->setDirection(width() < em(52) ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

void FindingCard::mousePressEvent(QMouseEvent*) {
    m_document.selectFinding(m_row);
}

}  // namespace roofwalk
