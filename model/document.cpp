#include "model/document.h"

#include <QTimer>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "model/qt_text.h"

namespace roofwalk {
namespace {

Selection sameOpsIn(const Profile& after, const Profile& before, const Selection& selection) {
    std::vector<GroupId> groups = sameGroupsIn(after, before, selection.groups);
    return groups.empty() ? Selection{} : selectionOfGroups(std::move(groups), selection.title);
}

// `query` with the changes that led from `before` to `after`. A range and a device mean nothing in
// another run.
Query withChanges(Query query, const Query& before, const Query& after, bool isSameRun) {
    const auto repeat = [](auto& part, const auto& was, const auto& is) {
        if (was != is) part = is;
    };
    repeat(query.filters, before.filters, after.filters);
    repeat(query.gpu, before.gpu, after.gpu);
    repeat(query.window.steps, before.window.steps, after.window.steps);
    repeat(query.window.warmOnly, before.window.warmOnly, after.window.warmOnly);
    if (isSameRun) {
        repeat(query.window.range, before.window.range, after.window.range);
        repeat(query.window.device, before.window.device, after.window.device);
    }
    return query;
}

}  // namespace

struct Document::Loaded {
    Snapshot snapshot;
    std::string refusal;  // why the steps or device asked for could not be shown
};

Document::Document(QObject* parent) : QObject(parent) {
    connect(&m_loading, &JobRunner::progressed, this, &Document::loadProgressed);
    connect(&m_filtering, &JobRunner::failed, this, [this] {
        m_query = breakdown().query;
        m_grouping = m_snapshot.grouping;
        Q_EMIT queryChanged();
    });
    watch(m_loading);
    watch(m_filtering);
    watch(m_scenario.runner());
    // Connected before any view is, so that none sees a comparison or a forecast of another run.
    connect(this, &Document::changed, this, &Document::carryScenario);
    connect(this, &Document::changed, this,
            [this] { m_baseline.follow(m_snapshot.breakdown, m_source.steps); });
    connect(&m_notebook, &Notebook::edited, this, &Document::refilter);
    connect(&m_baseline, &Baseline::changed, this, &Document::changed);
    connect(&m_baseline, &Baseline::failed, this, &Document::failed);
    connect(&m_baseline, &Baseline::busyChanged, this, &Document::busyChanged);
}

bool Document::isBusy() const {
    const auto isRunning = [](const JobRunner* runner) { return runner && runner->isBusy(); };
    return m_baseline.isBusy() || std::ranges::any_of(m_watched, isRunning);
}

void Document::watch(const JobRunner& runner) {
    m_watched.emplace_back(&runner);
    connect(&runner, &JobRunner::failed, this, &Document::failed);
    connect(&runner, &JobRunner::busyChanged, this, &Document::busyChanged);
}

void Document::open(Source source, Query query) {
    Opener opener = [source](const Job& job) { return openRun(source, job); };
    load(std::move(opener), std::move(source), std::move(query), false);
}

void Document::adopt(std::shared_ptr<const Profile> profile, Source source, Query query) {
    load([profile = std::move(profile)](const Job&) { return profile; }, std::move(source),
         std::move(query), false);
}

void Document::reload() {
    // Another run, rank or choice of step that is on its way is read afresh anyway, and must not
    // be called off.
    const bool differs =
        m_loadingSource.rank != m_source.rank || m_loadingSource.steps != m_source.steps;
    if (!isOpen() || isOpeningAnother() || (isLoading() && differs)) return;
    load([source = m_source](const Job& job) { return openRun(source, job); }, m_source, m_query,
         true);
}

void Document::openRank(std::int64_t rank) {
    if (!isOpen() || !profile().peers) return;
    Source source = m_source;
    source.rank = rank;
    Opener opener = [source, known = profile().peers->all](const Job& job) {
        return openRun(source, job, known);
    };
    // Each rank has its own clock and its own device.
    Query query = m_query;
    query.window = {.steps = query.window.steps, .warmOnly = query.window.warmOnly};
    load(std::move(opener), std::move(source), std::move(query), true);
}

void Document::setStepChoice(StepChoice choice) {
    if (!isOpen() || isOpeningAnother()) return;
    if (choice == m_source.steps && !isLoading()) return;
    Source source = m_source;
    source.steps = std::move(choice);
    Opener opener = [source, known = profile().peers ? profile().peers->all : nullptr](
                        const Job& job) { return openRun(source, job, known); };
    Query query = m_query;
    query.window = {.range = query.window.range, .device = query.window.device};
    std::erase_if(query.filters, [](const Filter& old) { return old.kind == FilterKind::Step; });
    load(std::move(opener), std::move(source), std::move(query), true);
}

void Document::close() {
    m_loading.cancel();
    m_filtering.cancel();
    m_snapshot = {};
    m_inRun = {};
    m_source = {};
    m_query = {};
    m_history = {};
    m_notebook.reset();
    announceProfile();
}

bool Document::isSameInput(const std::filesystem::path& path) const {
    std::error_code ignored;
    return isOpen() &&
           (path == m_source.path || std::filesystem::equivalent(path, m_source.path, ignored));
}

void Document::load(Opener opener, Source source, Query query, bool isReload) {
    m_isReload = isReload;
    m_loadingSource = std::move(source);
    const Notes notes = isSameInput(m_loadingSource.path) ? m_notebook.notes() : Notes{};
    m_loading.start(
        [opener = std::move(opener), query, grouping = m_grouping,
         notes](const Job& job) -> Loaded {
            const std::shared_ptr<const Profile> profile = opener(job);
            job.report({.stage = "Analysing"});
            try {
                return {takeSnapshot(profile, query, grouping, notes, {}, job), {}};
            } catch (const UsageError& error) {
                // A wrong step is no reason to throw away a trace that took seconds to read.
                Query whole = query;
                whole.window = {};
                return {takeSnapshot(profile, whole, grouping, notes, {}, job), error.what()};
            }
        },
        [this, query, before = m_query](Loaded loaded) {
            const bool isSameRun = !isOpen() || (m_loadingSource.path == m_source.path &&
                                                 m_loadingSource.rank == m_source.rank);
            Query wanted = withChanges(query, before, m_query, isSameRun);
            if (wanted == query && loaded.snapshot.grouping == m_grouping) {
                return install(std::move(loaded));
            }
            // Analysed again before it is shown, so that no view goes back to the old filters.
            load([profile = loaded.snapshot.breakdown->profile](const Job&) { return profile; },
                 m_loadingSource, std::move(wanted), m_isReload);
        });
}

void Document::install(Loaded loaded) {
    Selection kept;
    if (m_isReload) {
        kept = sameOpsIn(*loaded.snapshot.breakdown->profile, profile(), selection());
    }
    if (!isSameInput(m_loadingSource.path)) {
        const QSignalBlocker untilTheRunFollows(m_notebook);
        m_notebook.reset();
    }
    const bool isNoted = !m_notebook.notes().empty() || !m_notebook.file().empty();
    const std::string news = isNoted ? newsForNotes(m_snapshot, loaded.snapshot) : "";
    replaceRun(std::move(loaded.snapshot), std::move(kept));
    if (!notes().areOf(m_notebook.notes())) refilter();
    if (!loaded.refusal.empty() && news.empty()) Q_EMIT failed(qt(loaded.refusal), true);
    if (!news.empty()) Q_EMIT warned(qt(news + " " + loaded.refusal).trimmed());
}

void Document::replaceRun(Snapshot snapshot, Selection selection) {
    m_filtering.cancel();
    m_snapshot = std::move(snapshot);
    m_inRun = {};
    m_source = m_loadingSource;
    m_query = breakdown().query;
    m_history = {};
    m_history.push(std::move(selection));
    announceProfile();
}

void Document::announceProfile() {
    Q_EMIT profileChanged();
    Q_EMIT changed();
    Q_EMIT queryChanged();
}

void Document::carryScenario() {
    const std::vector<std::string> lost = m_scenario.follow(m_snapshot, m_isReload);
    if (lost.empty()) return;
    // Later, or it would go with the messages on the reading before.
    QTimer::singleShot(0, this, [this, names = qt(listInWords(lost, 3))] {
        tell("No longer supposed, as this reading has no such work by name: " + names);
    });
}

void Document::showView(const QString& name, Selection selection) {
    SelectionHistory::Jump jump;
    if (isOpen() && name != m_view) jump = {m_view.toStdString(), name.toStdString()};
    if (m_history.push(std::move(selection), std::move(jump))) Q_EMIT selectionChanged();
    Q_EMIT viewRequested(name);
}

void Document::showOnTimeline(TimelineTopic topic) {
    showView("timeline");
    Q_EMIT timelineRequested(topic);
}

void Document::showOnTimeline(HostSpan span) {
    showView("timeline",
             selectionOfHostSpan(profile(), span, hostSpanLabel(profile().trace, span)));
}

void Document::showSource(std::string_view frame) {
    const std::string own(frame);  // a view that is brought forward may replace what it points into
    showView("source");
    Q_EMIT sourceRequested(own);
}

void Document::setQuery(Query query) {
    m_query = std::move(query);
    refilter();
}

void Document::setRange(std::optional<TimeRange> range) {
    if (std::exchange(m_query.window.range, range) != range) refilter();
}

void Document::setSteps(std::optional<StepRange> steps) {
    const bool wasWarmOnly = std::exchange(m_query.window.warmOnly, false);
    if (std::exchange(m_query.window.steps, steps) != steps || wasWarmOnly) refilter();
}

void Document::keepWarmSteps() {
    m_query.window.steps.reset();
    m_query.window.warmOnly = true;
    refilter();
}

void Document::setDevice(std::optional<std::int64_t> device) {
    if (std::exchange(m_query.window.device, device) != device) refilter();
}

void Document::setGpu(std::optional<GpuSpec> gpu) {
    m_query.gpu = std::move(gpu);
    refilter();
}

void Document::setSearch(std::string search, bool isRegex) {
    Query query = m_query.withSearch(std::move(search), isRegex);
    if (query != m_query) setQuery(std::move(query));
}

void Document::addFilter(const Filter& filter) {
    // As a window, a step has its own verdict and findings too.
    const std::optional<std::int64_t> number = parseInteger(filter.text);
    if (filter.kind == FilterKind::Step && !filter.excludes && number)
        return setSteps(StepRange{*number, *number});
    setQuery(m_query.withFilter(filter));
}

void Document::removeFilter(const Filter& filter) {
    if (std::erase(m_query.filters, filter) > 0) refilter();
}

void Document::clearFilters() {
    setQuery({.gpu = m_query.gpu});
}

void Document::setGrouping(Grouping grouping) {
    if (std::exchange(m_grouping, grouping) != grouping) refilter();
}

void Document::refilter() {
    Q_EMIT queryChanged();
    if (!isOpen()) return;
    m_filtering.start(
        [previous = m_snapshot, query = m_query, grouping = m_grouping,
         notes = m_notebook.notes()](const Job& job) {
            return takeSnapshot(previous.breakdown->profile, query, grouping, notes, previous, job);
        },
        [this](Snapshot next) {
            if (next.findings != m_snapshot.findings) {
                m_history.followFindings(*next.breakdown->profile, findings(), *next.findings);
            }
            m_snapshot = std::move(next);
            m_inRun = {};
            Q_EMIT changed();
        });
}

Snapshot Document::snapshotFor(const Selection& selection) const {
    Snapshot narrowed = m_snapshot;
    if (!selection.run) return narrowed;
    if (!m_inRun.second || m_inRun.first != *selection.run) {
        m_inRun = {*selection.run,
                   std::make_shared<const Breakdown>(narrowedTo(breakdown(), *selection.run))};
    }
    narrowed.breakdown = m_inRun.second;
    return narrowed;
}

void Document::select(Selection selection) {
    if (m_history.push(std::move(selection))) Q_EMIT selectionChanged();
}

void Document::clearSelection() {
    select({});
    Q_EMIT selectionCleared();
}

void Document::goBack() {
    const QString view = qt(m_history.jump().from);
    if (!m_history.back()) return;
    Q_EMIT selectionChanged();
    if (!view.isEmpty()) Q_EMIT viewRequested(view);
}

void Document::goForward() {
    if (!m_history.forward()) return;
    const QString view = qt(m_history.jump().to);
    Q_EMIT selectionChanged();
    if (!view.isEmpty()) Q_EMIT viewRequested(view);
}

}  // namespace roofwalk
