#include "widgets/findings/finding_card.h"

#include <QTimer>
#include <algorithm>

#include "analysis/replay/replay_plan.h"
#include "analysis/report/pages/finding_section.h"
#include "model/qt_text.h"
#include "widgets/commands/export_replay.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

RichText findingBadges(const Breakdown& breakdown, const Finding& finding) {
    const Profile& profile = *breakdown.profile;
    RichText category = rich::muted("Whole run");
    if (finding.category) {
        const Kind kind = *finding.category != Category::Other || finding.groups.empty()
                              ? Kind::None
                              : profile.groups[finding.groups.front()].kind;
        category = rich::swatch(colorOf(*finding.category, kind)) +
                   rich::muted(categoryLabel(*finding.category, kind));
    }
    const RichText likely =
        finding.likely ? rich::colored(rich::text("likely"), theme().warning) : RichText();
    return rich::dotted({category, gainBadge(breakdown, finding), likely});
}

rich::Linker findingLinker(TextBlock& block, Document& document) {
    return [&block, &document](RichText label, const Link& link) {
        if (link.to != Link::To::Finding) return label;
        return block.link(std::move(label),
                          [&document, link] { document.selectFinding(link.index); });
    };
}

bool isAlternativePart(const doc::Block& block) {
    const auto* part = std::get_if<doc::Part>(&block.content);
    return part && part->isAlternative;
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
    : m_document(document),
      m_row(row),
      m_paths(rowLayout(nullptr, 8)),
      m_tick(new FixTick(document, QString("Fix %1").arg(row + 1))) {
    const QString name = QString("Finding %1").arg(row + 1);
    setObjectName(name);
    setAccessibleName(name);
    setLook(this, "card");

    QLabel* rank = mutedLabel(QString::number(row + 1));
    rank->setFont(uiFont(1, QFont::DemiBold));
    rank->setFixedWidth(m_tick->width());
    rank->setAlignment(Qt::AlignHCenter);
    QVBoxLayout* margin = columnLayout(nullptr, 2);
    margin->addWidget(rank);
    margin->addWidget(m_tick);
    margin->addStretch();
    QVBoxLayout* body = columnLayout(nullptr, 8);
    QHBoxLayout* layout = rowLayout(this, 6);
    layout->setContentsMargins(8, 12, 14, 12);
    layout->addLayout(margin);
    layout->addLayout(body, 1);

    // The paths stand side by side, between what comes before and after them.
    const doc::Blocks laidOut =
        findingSection({document.unsearched(), document.findings()}, row, Medium::Screen);
    const auto& section = std::get<doc::Section>(laidOut.front().content);
    const auto paths = std::ranges::find_if(section.body, isAlternativePart);
    const auto rest = std::find_if_not(paths, section.body.end(), isAlternativePart);

    TextBlock& head = addText(body, "evidence");
    const RichText title = head.link(rich::colored(rich::text(strong(section.title)), theme().text),
                                     [&document, row] { document.selectFinding(row); });
    head.setContent(
        rich::paragraph(title, 0) +
        rich::paragraph(findingBadges(document.unsearched(), document.findings().ranked[row]), 2) +
        rich::blocks({section.body.begin(), paths}, findingLinker(head, document)));
    body->addLayout(m_paths);
    for (auto path = paths; path != rest; ++path) addPath(std::get<doc::Part>(path->content));
    TextBlock& foot = addText(body, "details");
    foot.setContent(
        rich::muted(rich::blocks({rest, section.body.end()}, findingLinker(foot, document))));
}

void FindingCard::showTick() {
    m_tick->showFinding(m_document.findings().ranked[m_row]);
}

TextBlock& FindingCard::addText(QBoxLayout* layout, const QString& part) {
    auto* block = new TextBlock(objectName() + " " + part, 0);
    block->onClick([&document = m_document, row = m_row] { document.selectFinding(row); });
    layout->addWidget(block);
    return *block;
}

void FindingCard::addPath(const doc::Part& path) {
    auto* well = new QFrame;
    setLook(well, "well");
    m_paths->addWidget(well, 1);
    QVBoxLayout* inside = columnLayout(well);
    inside->setContentsMargins(10, 8, 10, 7);
    TextBlock& block = addText(inside, qt(path.name));
    const bool startsFromReplay = path.text == m_document.findings().ranked[m_row].pathB;
    block.setContent(
        rich::paragraph(rich::text(strong(path.name)), 0) +
        rich::paragraph(rich::text(path.text), 2) +
        rich::paragraph(startsFromReplay ? replayLink(block, m_document, m_row) : RichText(), 4));
    inside->addStretch();
}

// In narrow columns, names in code would break in the middle.
void FindingCard::resizeEvent(QResizeEvent*) {
    m_paths->setDirection(width() < em(52) ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

void FindingCard::mousePressEvent(QMouseEvent*) {
    m_document.selectFinding(m_row);
}

}  // namespace roofwalk
