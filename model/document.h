#pragma once

#include <QObject>
#include <QPointer>

#include "model/baseline.h"
#include "model/job_runner.h"
#include "model/notebook.h"
#include "model/scenario.h"
#include "model/selection.h"
#include "model/snapshot.h"

namespace roofwalk {

// What the timeline can add to the recording.
enum class TimelineTopic : std::uint8_t { CriticalPath, PredictedStep };

// One open run, with its filters and its selection. Views read it, ask it for changes and follow
// its signals; they never talk to each other. Opening and filtering happen in the background, and
// until they succeed the document stays as it was. A filter changed during a load applies to what
// is loaded.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(QObject* parent = nullptr);

    void open(Source source, Query query = {});
    // Opens it as it was saved in `file`, or as near to that as the trace still allows.
    void openSaved(SavedRun saved, std::filesystem::path file);
    // Opens a run that is already in memory.
    void adopt(std::shared_ptr<const Profile> profile, Source source = {}, Query query = {});
    // Reads the source again, keeping the filters and the selected ops.
    void reload();
    // Another rank of the open folder, without reading the rest again.
    void openRank(std::int64_t rank);
    // Reads the source again with another idea of a step. Steps that were filtered to are no
    // longer the same, so that filter goes.
    void setStepChoice(StepChoice choice);
    void cancelLoad() { m_loading.cancel(); }
    void close();

    bool isOpen() const { return m_snapshot.breakdown != nullptr; }
    bool isLoading() const { return m_loading.isBusy(); }
    // Loading, and not just reloading: what is open is about to go.
    bool isOpeningAnother() const { return isLoading() && !m_isReload; }
    bool isBusy() const;
    // Counts a view's own background work towards isBusy(), and reports its failures.
    void watch(const JobRunner& runner);
    const Source& source() const { return m_source; }
    // Whether opening this would keep the notes: it is the open input, with any rank or rules.
    bool isSameInput(const std::filesystem::path& path) const;
    const Source& loadingSource() const { return m_loadingSource; }

    // These need an open run, and their references last until the next changed().
    const Profile& profile() const { return *m_snapshot.breakdown->profile; }
    const Breakdown& breakdown() const { return *m_snapshot.breakdown; }
    const Breakdown& unsearched() const { return *m_snapshot.unsearched; }
    const Findings& findings() const { return *m_snapshot.findings; }
    const PlacedNotes& notes() const { return *m_snapshot.notes; }
    const Snapshot& snapshot() const { return m_snapshot; }

    // The snapshot, with a breakdown of only the run that a selection is of, if it is of one.
    Snapshot snapshotFor(const Selection& selection) const;
    // That breakdown for the current selection. It lasts until the selection changes.
    const Breakdown& selectedBreakdown() const { return *snapshotFor(selection()).breakdown; }

    Baseline& baseline() { return m_baseline; }
    const Baseline& baseline() const { return m_baseline; }
    Scenario& scenario() { return m_scenario; }
    const Scenario& scenario() const { return m_scenario; }
    Notebook& notebook() { return m_notebook; }
    const Notebook& notebook() const { return m_notebook; }

    // The query last asked for. Breakdown::query is the one on show.
    const Query& query() const { return m_query; }
    void setQuery(Query query);
    void setRange(std::optional<TimeRange> range);
    // Each of these two takes the other's place.
    void setSteps(std::optional<StepRange> steps);
    void keepWarmSteps();
    void setDevice(std::optional<std::int64_t> device);
    void setGpu(std::optional<GpuSpec> gpu);
    void setSearch(std::string search, bool isRegex = false);
    void addFilter(const Filter& filter);
    void removeFilter(const Filter& filter);
    void clearFilters();
    Grouping grouping() const { return m_grouping; }
    void setGrouping(Grouping grouping);

    const Selection& selection() const { return m_history.current(); }
    const SelectionHistory& history() const { return m_history; }
    void select(Selection selection);
    void selectFinding(std::size_t row) { select(selectionOfFinding(profile(), findings(), row)); }
    void clearSelection();  // and whatever a view has chosen that is no selection, such as a gap
    void goBack();
    void goForward();

    // Which view is in front, for Back to return to.
    void noteView(const QString& name) { m_view = name; }
    const QString& view() const { return m_view; }
    // Asks the window to bring a view forward, or to tell the user something.
    void showView(const QString& name) { showView(name, selection()); }
    void showView(const QString& name, Selection selection);  // both as one step of the history
    void showOnTimeline(TimelineTopic topic);
    void showOnTimeline(HostSpan span);  // and selects it
    // A Python frame, as the trace names it.
    void showSource(std::string_view frame);
    void tell(const QString& message) { Q_EMIT noticed(message); }
    void fail(const QString& message) { Q_EMIT failed(message); }

Q_SIGNALS:
    void profileChanged();  // another run, or none; changed() follows
    void changed();         // a new snapshot; the selection may be new too
    void selectionChanged();
    void selectionCleared();
    void queryChanged();  // at once, before the snapshot is ready
    void busyChanged();
    void loadProgressed(const roofwalk::Progress& progress);
    void failed(const QString& message, bool isWrongUsage = false);
    void warned(const QString& message);  // that the run is not as it was when notes were written
    void noticed(const QString& message);
    void exported(const QString& message, const QString& folder);
    void viewRequested(const QString& name);
    void timelineRequested(roofwalk::TimelineTopic topic);
    void sourceRequested(const std::string& frame);

private:
    using Opener = std::function<std::shared_ptr<const Profile>(const Job&)>;
    struct Loaded;

    void load(Opener opener, Source source, Query query, bool isReload);
    void install(Loaded loaded);
    void replaceRun(Snapshot snapshot, Selection selection);
    void refilter();
    void announceProfile();
    void carryScenario();

    Source m_source;
    Source m_loadingSource;
    bool m_isReload = false;
    Query m_query;
    Grouping m_grouping = Grouping::Category;
    Snapshot m_snapshot;
    // The breakdown, narrowed to the run that was last asked for.
    mutable std::pair<HostRun, std::shared_ptr<const Breakdown>> m_inRun;
    SelectionHistory m_history;
    QString m_view;
    Baseline m_baseline;
    Scenario m_scenario;
    Notebook m_notebook;
    std::vector<QPointer<const JobRunner>> m_watched;
    JobRunner m_loading;
    JobRunner m_filtering;
};

}  // namespace roofwalk
