#include "analysis/saved/reopen.h"
#include "model/qt_text.h"
#include "model/saved_place.h"

namespace roofwalk {

void Document::openSaved(SavedRun saved, std::filesystem::path file) {
    using Opened = std::pair<ReopenedRun, Snapshot>;
    m_isReload = false;
    m_loadingSource = saved.source;
    m_loading.start(
        [saved = std::move(saved)](const Job& job) {
            const ReopenedRun run = reopenRun(saved, job);
            job.report({.stage = "Analysing"});
            return Opened{run, takeSnapshot(run.profile, run.saved.query, saved.grouping,
                                            saved.notes, {}, job)};
        },
        [this, file = std::move(file)](Opened opened) {
            const ReopenedRun& run = opened.first;
            m_loadingSource = run.saved.source;
            m_grouping = run.saved.grouping;
            m_notebook.reset(run.saved.notes, file);
            replaceRun(std::move(opened.second), {});

            std::vector<Prose> news;
            for (const Warning& warning : run.warnings) news.emplace_back(warning.message);
            if (!news.empty() || lostNotesWarning(notes()))
                news.emplace_back(noteMatchText(notes()));
            for (const std::string& gone : returnToPlace(*this, run.saved)) news.emplace_back(gone);
            if (!news.empty()) Q_EMIT warned(qt(joinProse(news, " ").plain()));
        });
}

}  // namespace roofwalk
