#pragma once

#include "analysis/compare/compare.h"
#include "model/job_runner.h"
#include "model/snapshot.h"

namespace roofwalk {

// A second run that the open one is compared with. It stays while the open run is reloaded or
// replaced, so that each new recording can be held against the same one.
class Baseline : public QObject {
    Q_OBJECT

public:
    Baseline();

    void open(const Source& source, bool isSwapped = false);
    void adopt(std::shared_ptr<const Profile> profile, Source source = {}, bool isSwapped = false);
    void clear();
    // The baseline is the run before, unless swapped.
    void swap();
    // The open run, or null. Its query and choice of steps apply to both runs, as on the command
    // line, except for a time range, which means nothing in another run.
    void follow(std::shared_ptr<const Breakdown> run, const StepChoice& steps);

    bool isBusy() const { return m_loading.isBusy() || m_comparing.isBusy(); }
    const Source& source() const { return m_source; }
    // That source, or the one that is being read. Nothing if there is no baseline.
    std::optional<Source> chosen() const;
    bool isSwapped() const { return m_isSwapped; }
    // Always of the open run; null until there is one.
    const Comparison* comparison() const { return m_comparison.get(); }
    const std::shared_ptr<const Comparison>& sharedComparison() const { return m_comparison; }
    // Why there is none, if the two runs cannot be compared under this query.
    const QString& refusal() const { return m_refusal; }

Q_SIGNALS:
    void changed();
    void busyChanged();
    void failed(const QString& message, bool isWrongUsage = false);

private:
    void compare();

    Source m_source;
    Source m_loadingSource;
    std::shared_ptr<const Profile> m_profile;
    std::shared_ptr<const Breakdown> m_run;
    StepChoice m_steps;  // of the open run
    std::shared_ptr<const Comparison> m_comparison;
    QString m_refusal;
    bool m_isSwapped = false;
    JobRunner m_loading;
    JobRunner m_comparing;
};

}  // namespace roofwalk
