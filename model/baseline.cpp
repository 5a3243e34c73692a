#include "model/baseline.h"

namespace roofwalk {

Baseline::Baseline() {
    connect(&m_comparing, &JobRunner::failed, this, [this](const QString& why) {
        m_refusal = why;
        Q_EMIT changed();
    });
    for (const JobRunner* runner : {&m_loading, &m_comparing}) {
        connect(runner, &JobRunner::failed, this, &Baseline::failed);
        connect(runner, &JobRunner::busyChanged, this, &Baseline::busyChanged);
    }
}

void Baseline::open(const Source& source, bool isSwapped) {
    m_loadingSource = source;
    if (!m_profile) m_isSwapped = isSwapped;
    m_loading.start([source](const Job& job) { return openRun(source, job); },
                    [this, source, isSwapped](std::shared_ptr<const Profile> profile) {
                        adopt(std::move(profile), source, isSwapped);
                    });
}

void Baseline::adopt(std::shared_ptr<const Profile> profile, Source source, bool isSwapped) {
    m_source = std::move(source);
    m_profile = std::move(profile);
    m_isSwapped = isSwapped;
    compare();
    Q_EMIT changed();
}

std::optional<Source> Baseline::chosen() const {
    if (m_loading.isBusy()) return m_loadingSource;
    return m_profile ? std::optional(m_source) : std::nullopt;
}

void Baseline::clear() {
    m_loading.cancel();
    adopt(nullptr);
}

void Baseline::swap() {
    m_isSwapped = !m_isSwapped;
    compare();
    Q_EMIT changed();
}

void Baseline::follow(std::shared_ptr<const Breakdown> run, const StepChoice& steps) {
    if (run == m_run) return;
    m_steps = steps;
    m_run = std::move(run);
    if (!m_run) m_profile = nullptr;
    compare();
}

void Baseline::compare() {
    m_comparison = nullptr;
    m_refusal.clear();
    if (!m_profile || !m_run) return m_comparing.cancel();
    // Steps are found as a run is read, so another choice of them means reading it again.
    Source source = m_source;
    if (!source.path.empty()) source.steps = m_steps;
    m_comparing.start(
        [profile = source.steps == m_source.steps ? m_profile : nullptr, source, run = m_run,
         isSwapped = m_isSwapped](const Job& job) {
            Query query = run->query;
            query.window.range.reset();
            const Breakdown open = breakDown(run->profile, query, job);
            const Breakdown other = breakDown(profile ? profile : openRun(source, job), query, job);
            return std::make_shared<const Comparison>(isSwapped ? compareRuns(open, other, job)
                                                                : compareRuns(other, open, job));
        },
        [this, source](std::shared_ptr<const Comparison> comparison) {
            m_source = source;
            m_profile = (m_isSwapped ? comparison->after : comparison->before).breakdown.profile;
            m_comparison = std::move(comparison);
            Q_EMIT changed();
        });
}

}  // namespace roofwalk
