#include "widgets/inspector/inspector.h"

#include <QCoreApplication>
#include <QScrollBar>

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/predictions.h"
#include "analysis/report/pages/finding_section.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/clipboard.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/inspector/op_facts.h"
#include "widgets/inspector/what_if_facts.h"
#include "widgets/notes/edit_notes.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

// The parent of a section's content is the section.
void showSection(TextBlock* block, const RichText& content) {
    block->setContent(content);
    block->parentWidget()->setVisible(!content.empty());
}

std::string runNote(const Profile& profile, const HostRun& run) {
    return "launched in the " + formatTime(run.range.duration()) + " from " +
           momentText(profile, run.range.start);
}

// Says which part of a group is selected, if not all of it.
RichText focusNote(const Document& document, const GroupStats& stats,
                   std::span<const PathId> paths) {
    const Profile& profile = document.profile();
    const Selection& selection = document.selection();
    if (selection.event != kNone<EventId>) {
        return rich::text(
            "This launch: " + formatTime(profile.trace.gpu.duration(selection.event)) + ", at " +
            momentText(profile, profile.trace.gpu.start[selection.event]));
    }
    if (selection.call != kNone<CallId>) {
        const Call& call = profile.calls[selection.call];
        if (call.eventCount == 0) return rich::text("This call: " + formatTime(call.cpuTime));
        return rich::text(
            "This call: " + formatTime(call.time) + ", at " +
            momentText(profile, profile.trace.gpu.start[profile.eventsOf(selection.call).front()]));
    }
    if (selection.run) return rich::text("Only its calls " + runNote(profile, *selection.run));
    if (paths.size() == stats.paths.size()) return {};
    const Breakdown& breakdown = document.selectedBreakdown();
    const Nanos part = breakdown.weight(breakdown.tallyOf(paths));
    return rich::text("Selected: " + formatTime(part) + ", " +
                      formatPercent(share(part, breakdown.weight(stats))) + " of this op");
}

StatTiles::Tile stepAfterTile(const Breakdown& breakdown, const Finding& finding) {
    const StepModel& model = breakdown.stepModel;
    return {qt(capitalised(stepNoun(model)) + " after the fix"),
            qt(formatTime(finding.prediction->step.likely)),
            qt("from " + formatTime(*model.step)),
            qt(stepAfterText(breakdown, finding)),
            {}};
}

StatTiles::Tile roofTile(Document& document, const GroupStats& stats) {
    if (stats.efficiency) {
        return {"Of roof", qt(formatPercent(stats.efficiency->ofPeak)),
                qt(boundKey(stats.efficiency->bound)),
                qt(roofText(*stats.efficiency) + ", " + boundText(stats.efficiency->bound)),
                [&document] { document.showView("roofline"); }};
    }
    if (stats.bandwidth)
        return {"Bandwidth",
                qt(formatBandwidth(*stats.bandwidth)),
                "achieved",
                "Bytes over GPU time.",
                {}};
    return {"Of roof", "–", "unknown", "It needs GPU time, a cost and a known GPU.", {}};
}

}  // namespace

Inspector::Inspector(Document& document)
    : DocumentView(document),
      m_stack(new StackList(document)),
      m_source(new TritonSourceView(document)),
      m_histogram(new Histogram(document)) {
    setObjectName("inspector");
    setAccessibleName("Inspector");
    fillWithSurface(this);
    QVBoxLayout* page = addScrollingPage(columnLayout(this), 8, em(1));
    page->setContentsMargins(8, 12, 0, 12);
    m_scroller = findChild<QScrollArea*>();
    setFocusProxy(m_scroller);
    const auto section = [&](const QString& title, QWidget* content) {
        auto* card = new Card(title, content, Card::Look::Bare);
        page->addWidget(card);
        return card;
    };
    page->addWidget(m_heading);
    QHBoxLayout* figures = rowLayout();
    figures->setContentsMargins(6, 0, 6, 0);
    figures->addWidget(m_figures);
    page->addLayout(figures);
    section("Note", m_note);
    section("What if", m_whatIf);
    section("Findings", m_findings);
    section("Memory", m_memory);
    section("Call stack", m_stack)->add(m_stackNote);
    section("What to change", m_advice);
    section("Longest ops", m_ops);
    section("Kernels", m_kernels);
    section("Triton source", m_source);
    section("Inputs", m_inputs);
    section("Cost of one call", m_cost);
    section("Call times", m_histogram)->add(m_spread);
    section("Calls", m_calls)->add(m_calls->footer());
    section("About", m_about);
    page->addStretch();
    m_ops->selectOnRightClick();
    addSelectionMenu(this, document);
}

void Inspector::setBesideTable(bool isBeside) {
    if (std::exchange(m_isBesideTable, isBeside) != isBeside) showAgain();
}

const Finding* Inspector::selectedFinding() const {
    const std::optional<std::size_t> row = document().selection().finding;
    return row ? &document().findings().ranked[*row] : nullptr;
}

void Inspector::showSelection() {
    const Selection& selection = document().selection();
    const Breakdown& breakdown = document().selectedBreakdown();
    if (selection.groups != m_shown.groups || selection.finding != m_shown.finding) {
        m_scroller->verticalScrollBar()->setValue(0);
        m_stackOptions.whole = false;
    }
    m_shown = selection;
    m_paths = selectedPaths(breakdown, selection);
    const std::vector<const GroupStats*> groups = selectedGroups(breakdown, selection);
    const Finding* finding = selectedFinding();

    showHeading(groups);
    showFigures(groups);
    showNote();
    showRelatedFindings();
    showStacks();
    showSection(m_advice, finding ? rich::blocks(findingAdvice(*finding)) : RichText());
    showOps(groups);
    showSection(m_memory, memoryFacts(*m_memory, document(), m_paths));
    showSection(m_kernels, kernelFacts(*m_kernels, document(), m_paths));
    showOneGroup(groups.size() == 1 && !finding ? groups.front() : nullptr);
    if (selection.empty()) showSection(m_about, runFacts(breakdown));
}

// It follows every showSelection().
void Inspector::showScenario() {
    showSection(m_whatIf, whatIfFacts(*m_whatIf, document(), m_paths));
    // Sections, page and scroll area each settle in turn, and would otherwise be painted in
    // between.
    for (int level = 0; level < 3; ++level)
        QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

void Inspector::showHeading(Groups groups) {
    const Selection& selection = document().selection();
    const auto heading = [this](const RichText& title, const RichText& below) {
        m_heading->setContent(
            rich::paragraph(title, 0) + below +
            rich::paragraph(noteLinks(*m_heading, document(), document().selection()), 2));
    };
    const auto quiet = [](const std::string& text) {
        return rich::paragraph(rich::muted(text), 2);
    };
    if (const Finding* finding = selectedFinding()) {
        return heading(rich::large(rich::text(finding->subject)),
                       rich::paragraph(rich::text(finding->title), 2));
    }
    if (selection.empty()) {
        return heading(rich::large(rich::text(document().profile().name)),
                       quiet("Select an op to see its call stack, kernels and cost."));
    }
    if (groups.size() != 1) {
        const std::string count =
            counted(std::ssize(groups), "op group") +
            (selection.run ? ", " + runNote(document().profile(), *selection.run) : "");
        return heading(rich::large(rich::text(
                           selection.title.empty() ? "Selection" : elide(selection.title, 120))),
                       quiet(groups.empty() ? "A filter or the range hides it." : count));
    }
    const OpGroup& group = document().breakdown().group(*groups.front());
    heading(rich::swatch(colorOf(group.category, group.kind)) +
                rich::large(rich::text(elide(opLabel(group), 120))),
            rich::paragraph(rich::muted(markedOpDetail(group, 160)), 2) +
                rich::paragraph(focusNote(document(), *groups.front(), m_paths)));
}

void Inspector::showFigures(Groups groups) {
    const Breakdown& breakdown = document().selectedBreakdown();
    std::vector<StatTiles::Tile> tiles;
    const Finding* finding = selectedFinding();
    if (finding && finding->coversNoTime) {
        tiles.push_back({"Memory", qt(formatMemory(finding->memory->bytes)),
                         qt(finding->memory->gist), qt(finding->memory->sentence.plain()),
                         [this] { document().showView("memory"); }});
    } else if (finding) {
        tiles.push_back({finding->coversIdle ? "Idle time" : "GPU time",
                         qt(formatTime(timePerStep(document().unsearched(), *finding))),
                         qt(findingShareText(document().unsearched(), *finding)),
                         "What the finding covers.",
                         {}});
        if (finding->prediction) {
            tiles.push_back(stepAfterTile(document().unsearched(), *finding));
        } else if (const std::optional<Saving>& saving = finding->stepSaving) {
            tiles.push_back({"Likely saving",
                             qt(formatTime(saving->middle())),
                             qt(savingText(*saving)),
                             qt(saving->assumption.plain()),
                             {}});
        }
    } else if (!groups.empty()) {
        const Tally total =
            groups.size() == 1 ? Tally(*groups.front()) : breakdown.tallyOf(m_paths);
        const Nanos time = breakdown.weight(total);
        tiles.push_back({qt(timeName(document().profile())),
                         qt(formatTime(time)),
                         qt(formatPercent(breakdown.shareOf(total)) + " of all"),
                         "Of all calls together.",
                         {}});
        tiles.push_back({"Calls",
                         qt(formatCount(total.calls)),
                         total.calls > 0 ? qt(formatTime(time / total.calls) + " each") : "",
                         "With their mean time.",
                         {}});
        if (groups.size() == 1 && document().profile().supports(Capability::GpuWork))
            tiles.push_back(roofTile(document(), *groups.front()));
    }
    m_figures->setVisible(!tiles.empty());
    m_figures->setTiles(std::move(tiles));
}

void Inspector::showNote() {
    const auto notes = notesOnSelection(document().notes(), document().selection());
    showSection(m_note, rich::blocks(quotedNotes(document().profile(), notes)));
}

void Inspector::showRelatedFindings() {
    constexpr std::size_t kMostFindings = 3;
    Document& run = document();
    const std::vector<Finding>& ranked = run.findings().ranked;
    RichText content;
    std::size_t shown = 0;
    for (std::size_t row = 0; row < ranked.size() && shown < kMostFindings && !selectedFinding();
         ++row) {
        if (ranked[row].isDismissed || std::ranges::none_of(ranked[row].groups, [&](GroupId id) {
                return run.selection().contains(id);
            }))
            continue;
        const RichText name = m_findings->link(rich::text(numberedSubject(run.findings(), row)),
                                               [&run, row] { run.selectFinding(row); });
        const RichText gain = rich::unbroken(rich::muted(gainText(run.unsearched(), ranked[row])));
        content += rich::paragraph(rich::dotted({name, gain}), 2);
        ++shown;
    }
    showSection(m_findings, content);
}

void Inspector::showStacks() {
    const Finding* finding = selectedFinding();
    const bool ofHost = finding && blamesHost(*finding);
    m_stack->parentWidget()->setVisible(ofHost || !m_paths.empty());
    const bool hasMore = ofHost ? m_stack->showHostWork(*finding, m_stackOptions)
                                : m_stack->showPaths(m_paths, m_stackOptions);

    const auto toggle = [this](const char* text, bool StackList::Options::*option) {
        return m_stackNote->link(rich::text(text), [this, option] {
            m_stackOptions.*option = !(m_stackOptions.*option);
            showStacks();
        });
    };
    const Profile& profile = document().profile();
    const auto anyPath = [&](StackId Path::*stack) {
        return std::ranges::any_of(
            m_paths, [&](PathId id) { return profile.paths[id].*stack != kNone<StackId>; });
    };
    RichText note;
    if (anyPath(&Path::forwardStack))
        note = rich::text("Backward work is shown under its forward call.");
    if (m_stack->itemCount() == 0)
        note = rich::text(profile.supports(Capability::Stacks)
                              ? "No Python frames were recorded around its launch."
                              : "No Python frames here. " + profile.howToGet(Capability::Stacks));
    std::vector<RichText> links;
    if (hasMore || m_stackOptions.whole)
        links.push_back(
            toggle(m_stackOptions.whole ? "Show less" : "Show all", &StackList::Options::whole));
    if (m_stack->itemCount() > 0) {
        links.push_back(toggle(m_stackOptions.foldFramework ? "Framework frames" : "Fold framework",
                               &StackList::Options::foldFramework));
        links.push_back(
            m_stackNote->link(rich::text("Copy"), [this] { copyCallStack(document()); }));
    }
    m_stackNote->setContent(rich::paragraph(rich::muted(note), 2) +
                            rich::paragraph(rich::dotted(links), 2));
}

void Inspector::showOps(Groups groups) {
    constexpr std::size_t kMostOps = 8;
    Document& run = document();
    const Breakdown& breakdown = run.selectedBreakdown();
    std::vector<BarList::Row> rows;
    const auto add = [&](const GroupStats& stats) {
        const OpGroup& group = breakdown.group(stats);
        const Selection selection = selectionWithin(breakdown, run.selection(), {stats.id});
        rows.push_back({qt(opLabel(group)), qt(opDetail(group)),
                        qt(formatTime(breakdown.weight(stats))), breakdown.shareOf(stats),
                        colorOf(group.category, group.kind), qt(counted(stats.calls, "call")),
                        [&run, selection] { run.select(selection); }});
    };
    if (run.selection().empty()) {
        for (const GroupStats& stats : firstOf(breakdown.groups, kMostOps)) add(stats);
    } else if (!m_isBesideTable && (groups.size() > 1 || selectedFinding())) {
        const std::vector<GroupStats> parts = selectedParts(breakdown, run.selection());
        for (const GroupStats& part : firstOf(parts, kMostOps)) add(part);
    }
    // One run of an annotation says in the heading what it covers.
    if (auto* card = dynamic_cast<Card*>(m_ops->parentWidget()))
        card->setTitle(
            qt("Longest ops" + (run.selection().run ? "" : totalsScopeSuffix(run.unsearched()))));
    m_ops->parentWidget()->setVisible(!rows.empty() && !m_isBesideTable);
    m_ops->setRows(std::move(rows));
}

// Hides these sections when `stats` is null.
void Inspector::showOneGroup(const GroupStats* stats) {
    const Breakdown& breakdown = document().selectedBreakdown();
    m_source->parentWidget()->setVisible(m_source->showGroup(stats));
    showSection(m_inputs, stats ? inputFacts(breakdown.group(*stats)) : RichText());
    showSection(m_cost, stats ? costFacts(breakdown, *stats) : RichText());
    showSection(m_about, stats ? aboutGroup(breakdown.group(*stats)) : RichText());
    m_calls->parentWidget()->setVisible(stats && stats->spread);
    if (stats && stats->spread) m_calls->showCalls();
    const bool hasSpread = stats && stats->spread && stats->callIds.size() > 1;
    m_histogram->parentWidget()->setVisible(hasSpread);
    if (!hasSpread) return;
    m_histogram->setGroup(*stats);
    const Spread& spread = *stats->spread;
    const RichText slowest =
        m_spread->link(rich::text(formatTime(spread.max)), [this, call = spread.slowest] {
            document().select(selectionOfCall(document().profile(), call));
        });
    m_spread->setContent(
        rich::facts({{"Median", rich::text(formatTime(spread.median)) +
                                    rich::muted(", deviation " + formatTime(spread.deviation))},
                     {"p95", rich::text(formatTime(spread.p95))},
                     {"Slowest", slowest}}));
}

}  // namespace roofwalk
