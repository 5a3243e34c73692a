#include "widgets/compare/step_stack.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"

namespace roofwalk {
namespace {

constexpr std::array<const char*, 2> kSideNames{"Before", "After"};
constexpr std::size_t kMostListedSteps = 30;
// A step's picture is a copy of its events, and a whole run's could be as large as the run.
constexpr std::int64_t kMostEventsOfWholeRun = 200'000;

const std::vector<GroupId>& groupsOnSide(const OpChange& op, std::size_t side) {
    return (side == 0 ? op.beforeSide : op.afterSide).groups;
}

std::string stepWithLength(const StepSpan& step) {
    return step.name + " · " + formatTime(step.window.duration());
}

}  // namespace

StepStack::StepStack(Document& document)
    : m_document(document),
      m_canvas(new ExcerptCanvas(
          "stacked steps", [this](std::optional<ExcerptCanvas::Place> place) { pick(place); })) {
    QHBoxLayout* heading = rowLayout(nullptr, 2);
    heading->addWidget(m_words, 1, Qt::AlignVCenter);
    for (std::size_t side = 0; side < m_sides.size(); ++side) {
        m_sides[side].button = menuButton(QString("%1: the step to draw").arg(kSideNames[side]),
                                          [this, side](QMenu* menu) { fillStepMenu(menu, side); });
        heading->addWidget(m_sides[side].button);
    }
    QVBoxLayout* layout = columnLayout(this, 2);
    layout->addLayout(heading);
    layout->addWidget(m_canvas);
    document.watch(m_cutting);
}

const ComparedRun& StepStack::runOf(std::size_t side) const {
    return side == 0 ? m_comparison->before : m_comparison->after;
}

void StepStack::setComparison(std::shared_ptr<const Comparison> comparison) {
    const bool isNew = comparison != m_comparison;
    m_comparison = std::move(comparison);
    if (!m_comparison) {
        m_cutting.cancelQuietly();
        return m_canvas->setExcerpts({});
    }
    for (std::size_t at = 0; at < m_sides.size(); ++at) {
        Side& side = m_sides[at];
        std::vector<StepSpan> steps = stepSpansOf(runOf(at));
        // A search compares the same steps again.
        if (steps != side.steps && !steps.empty())
            side.chosen = stepsByLength(steps)[(steps.size() - 1) / 2];
        side.steps = std::move(steps);
    }
    const std::string reason = whyNoSteps();
    m_words->setContent(rich::muted(
        reason.empty()
            ? "Ctrl and the wheel zoom, as does a double click. A click lights an op in both."
            : reason));
    m_canvas->setVisible(reason.empty());
    for (const Side& side : m_sides)
        side.button->setVisible(reason.empty() && side.steps.size() > 1);
    if (isNew) m_canvas->setExcerpts({});
    if (isNew) reason.empty() ? cutSteps() : m_cutting.cancel();
}

std::string StepStack::whyNoSteps() const {
    for (std::size_t side = 0; side < m_sides.size(); ++side) {
        const ComparedRun& run = runOf(side);
        if (!run.breakdown.supports(Capability::Timestamps))
            return run.name() +
                   " has no timestamps, so its steps cannot be drawn. Compare with its trace.";
        if (m_sides[side].steps.empty()) return run.name() + " has no work in this range.";
        if (run.stepOfRow.empty() && run.breakdown.activity.events > kMostEventsOfWholeRun)
            return run.name() +
                   " is compared whole, and is too long to draw. Say what a step is in the Range "
                   "menu.";
    }
    return {};
}

void StepStack::fillStepMenu(QMenu* menu, std::size_t side) {
    if (!m_comparison || m_sides[side].steps.empty()) return;
    const std::vector<StepSpan>& steps = m_sides[side].steps;
    const auto add = [&](const std::string& prefix, std::size_t row) {
        addMenuChoice(
            menu, qt(prefix + stepWithLength(steps[row])), row == m_sides[side].chosen,
            [this, side, row] {
                // The comparison can change while the menu is open.
                if (!m_comparison || !whyNoSteps().empty() || row >= m_sides[side].steps.size())
                    return;
                m_sides[side].chosen = row;
                cutSteps();
            });
    };
    const std::vector<std::size_t> byLength = stepsByLength(steps);
    add("Typical: ", byLength[(steps.size() - 1) / 2]);
    add("Fastest: ", byLength.front());
    add("Slowest: ", byLength.back());
    menu->addSeparator();
    for (std::size_t row = 0; row < std::min(steps.size(), kMostListedSteps); ++row) add({}, row);
}

void StepStack::cutSteps() {
    const std::array steps{m_sides[0].steps[m_sides[0].chosen],
                           m_sides[1].steps[m_sides[1].chosen]};
    for (std::size_t side = 0; side < steps.size(); ++side)
        m_sides[side].button->setText(qt(kSideNames[side] + (": " + steps[side].name)));
    m_cutting.start(
        [comparison = m_comparison, steps](const Job& job) {
            ExcerptCanvas::Excerpts excerpts;
            for (std::size_t side = 0; side < steps.size(); ++side) {
                const ComparedRun& run = side == 0 ? comparison->before : comparison->after;
                Excerpt excerpt = excerptOfStep(run, steps[side], job);
                excerpt.title = kSideNames[side] + (" · " + stepWithLength(steps[side]));
                excerpts.push_back(std::make_shared<const Excerpt>(std::move(excerpt)));
            }
            return excerpts;
        },
        [this](ExcerptCanvas::Excerpts excerpts) { m_canvas->setExcerpts(std::move(excerpts)); });
}

void StepStack::showSelection() {
    if (!m_comparison) return;
    const Selection& selection = m_document.selection();
    std::array<Table<GroupId, bool>, 2> isLit;
    for (std::size_t side = 0; side < isLit.size(); ++side) {
        const Breakdown& breakdown = runOf(side).breakdown;
        isLit[side].assign(breakdown.profile->groups.size(),
                           breakdown.query.filters.empty() && selection.groups.empty());
        if (!selection.groups.empty()) continue;
        for (const GroupStats& stats : breakdown.groups) isLit[side][stats.id] = true;
    }
    const auto isSelected = [&](GroupId group) { return selection.contains(group); };
    const std::size_t other = 1 - openSide();
    for (const GroupId group : selection.groups) isLit[openSide()][group] = true;
    for (const OpChange& op : m_comparison->ops) {
        if (std::ranges::none_of(groupsOnSide(op, openSide()), isSelected)) continue;
        for (const GroupId group : groupsOnSide(op, other)) isLit[other][group] = true;
    }
    m_canvas->setLit([isLit](std::size_t side, const ExcerptPiece& piece) -> bool {
        return isLit[side][piece.group];
    });
}

void StepStack::pick(std::optional<ExcerptCanvas::Place> place) {
    if (!place || m_canvas->pieceAt(*place).event == kNone<EventId>) return m_document.select({});
    const ExcerptPiece& piece = m_canvas->pieceAt(*place);
    if (place->excerpt == openSide())
        return m_document.select(selectionOfEvent(m_document.profile(), piece.event));
    for (const OpChange& op : m_comparison->ops) {
        const std::vector<GroupId>& paired = groupsOnSide(op, openSide());
        if (std::ranges::count(groupsOnSide(op, place->excerpt), piece.group) > 0 &&
            !paired.empty())
            return m_document.select(selectionOfGroups(paired));
    }
    m_document.tell("The open run has no op that is paired with this one");
}

}  // namespace roofwalk
