#include "widgets/findings/finding_detail.h"

#include <QScrollBar>
#include <QTimer>
#include <algorithm>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/replay/replay_plan.h"
#include "analysis/report/pages/finding_section.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "widgets/commands/export_replay.h"
#include "widgets/notes/edit_notes.h"
#include "widgets/summaries/finding_text.h"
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
    return block.link(rich::text("Export replay…"), [&block, &document, row] {
        QWidget* window = block.window();
        document.selectFinding(row);
        QTimer::singleShot(0, window, [window, &document] { askToExportReplay(window, document); });
    });
}

doc::Blocks kernelTable(const Breakdown& run, std::span<const PathId> paths) {
    constexpr std::size_t kMostKernels = 5;
    doc::Table table{
        .columns = {{"Kernel"}, {"Launches", doc::Column::Number}, {"Time", doc::Column::Number}}};
    const std::vector<KernelShare> kernels = kernelsOf(run, paths);
    for (const KernelShare& kernel : firstOf(kernels, kMostKernels)) {
        table.rows.push_back({code(elide(run.profile->nameOf(kernel.kernel).shortName, 72)),
                              formatCount(kernel.events), formatTime(kernel.time)});
    }
    const std::ptrdiff_t more = std::ssize(kernels) - std::ssize(table.rows);
    return doc::table(std::move(table)) +
           doc::paragraph(more > 0 ? "and " + counted(more, "shorter kernel") : "");
}

}  // namespace

FindingDetail::FindingDetail(Document& document)
    : m_document(document), m_stack(new StackList(document)) {
    setObjectName("finding");
    m_pathRow->setContentsMargins(6, 0, 6, 0);
    for (TextBlock* path : m_paths) {
        auto* well = new QFrame;
        setLook(well, "well");
        QVBoxLayout* inside = columnLayout(well);
        inside->setContentsMargins(10, 8, 10, 7);
        inside->addWidget(path);
        inside->addStretch();
        m_pathRow->addWidget(well, 1);
    }
    QVBoxLayout* page = addScrollingPage(columnLayout(this), 12, 10);
    page->addWidget(m_head);
    page->addLayout(m_pathRow);
    page->addWidget(m_foot);
    page->addWidget(new Card("Call stack", m_stack, Card::Look::Bare));
    page->addWidget(m_kernels);
    page->addStretch(1);
}

void FindingDetail::showFinding(std::size_t row) {
    const Breakdown& run = m_document.unsearched();
    const doc::Blocks laidOut =
        findingSection({run, m_document.findings(), m_document.notes()}, row, Medium::Screen);
    const auto& section = std::get<doc::Section>(laidOut.front().content);
    const auto blocksOf = [this](TextBlock& block, std::span<const doc::Block> blocks) {
        return rich::blocks(blocks, findingLinker(block, m_document), rich::Tables::InColumns);
    };
    // The paths stand side by side, between what comes before and after them.
    const auto paths = std::ranges::find_if(section.body, isAlternativePart);
    const auto rest = std::find_if_not(paths, section.body.end(), isAlternativePart);
    m_head->setContent(
        rich::paragraph(rich::text(strong(prose("{}. {}", std::to_string(row + 1), section.title))),
                        0) +
        rich::paragraph(rich::dotted({findingBadges(run, m_document.findings().ranked[row]),
                                      noteLinks(*m_head, m_document, {.finding = row})}),
                        2) +
        blocksOf(*m_head, {section.body.begin(), paths}));
    showPaths({paths, rest}, row);
    m_foot->setContent(rich::muted(blocksOf(*m_foot, {rest, section.body.end()})));
    showWork(row);
    findChild<QScrollArea*>()->verticalScrollBar()->setValue(0);
}

void FindingDetail::showPaths(std::span<const doc::Block> paths, std::size_t row) {
    for (std::size_t at = 0; at < m_paths.size(); ++at) {
        TextBlock& block = *m_paths[at];
        block.parentWidget()->setVisible(at < paths.size());
        if (at >= paths.size()) continue;
        const auto& path = std::get<doc::Part>(paths[at].content);
        const Finding& finding = m_document.findings().ranked[row];
        const bool startsFromReplay = path.text == finding.pathB && !finding.coversIdle;
        block.setContent(
            rich::paragraph(rich::text(strong(path.name)), 0) +
            rich::paragraph(rich::text(path.text), 2) +
            rich::paragraph(startsFromReplay ? replayLink(block, m_document, row) : RichText(), 4));
    }
}

void FindingDetail::showWork(std::size_t row) {
    const Findings& findings = m_document.findings();
    const Finding& finding = findings.ranked[row];
    const Selection work = selectionOfFinding(m_document.profile(), findings, row);
    if (blamesHost(finding)) {
        m_stack->showHostWork(finding, {});
    } else {
        m_stack->showPaths(selectedPaths(m_document.breakdown(), work), {});
    }
    m_stack->parentWidget()->setVisible(m_stack->itemCount() > 0);
    const Breakdown& run = m_document.unsearched();
    const bool listsKernels =
        std::ranges::any_of(finding.listing.columns, [](const doc::Column& column) {
            return column.title == "Kernel" && column.style != doc::Column::Aside;
        });
    // A finding on idle time is not about the kernels that end its gaps.
    const doc::Blocks kernels = finding.coversIdle || listsKernels
                                    ? doc::Blocks()
                                    : kernelTable(run, selectedPaths(run, work));
    m_kernels->setContent(rich::blocks(kernels, {}, rich::Tables::InColumns));
}

// In narrow columns, names in code would break in the middle.
void FindingDetail::resizeEvent(QResizeEvent*) {
    m_pathRow->setDirection(width() < em(48) ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

}  // namespace roofwalk
