#include "model/scenario.h"

namespace roofwalk {
namespace {

Forecast forecastOf(const std::vector<Supposition>& items, const Snapshot& snapshot,
                    const Job& job) {
    const StepModel& model = snapshot.unsearched->stepModel;
    Forecast forecast;
    std::vector<NamedChange> changes;
    std::vector<std::size_t> itemOfChange;
    for (const Supposition& item : items) {
        job.checkStop();
        if (std::optional<Change> change = changeOf(item, snapshot)) {
            changes.push_back({item.label(), std::move(change)});
            itemOfChange.push_back(forecast.items.size());
        }
        forecast.items.push_back({item, std::nullopt});
    }
    WhatIf answer = whatIf(model, changes);
    for (std::size_t row = 0; row < changes.size(); ++row)
        forecast.items[itemOfChange[row]].prediction = answer.changes[row].prediction;
    forecast.together = answer.together;
    forecast.notes = std::move(answer.notes);
    job.checkStop();
    if (const auto step = changes.empty() ? std::nullopt : predictStep(model, answer.all)) {
        forecast.recordedStep = step->recorded;
        forecast.tracks = predictedTracksOf(*snapshot.unsearched->profile, *step);
    }
    return forecast;
}

bool isOnDismissed(const Supposition& item, const Snapshot& snapshot) {
    return std::ranges::any_of(snapshot.findings->ranked, [&](const Finding& finding) {
        return finding.isDismissed && finding.id == item.work.finding;
    });
}

}  // namespace

const Forecast::Alone* Forecast::find(const Supposition& supposition) const {
    const auto found = std::ranges::find_if(
        items, [&](const Alone& alone) { return alone.supposition.isSameAs(supposition); });
    return found == items.end() ? nullptr : &*found;
}

bool Scenario::has(const Supposition& supposition) const {
    return std::ranges::any_of(m_items,
                               [&](const Supposition& item) { return item.isSameAs(supposition); });
}

void Scenario::set(const Supposition& supposition, bool isIn) {
    if (!m_snapshot.unsearched || has(supposition) == isIn) return;
    if (isIn && isOnDismissed(supposition, m_snapshot)) return;
    const auto isFix = [](const Supposition& item) {
        return item.kind == Supposition::Kind::Fixed;
    };
    Supposition own = supposition;  // it may be one of the items
    std::erase_if(m_items, [&](const Supposition& item) {
        return item.work == own.work && isFix(item) == isFix(own);
    });
    if (isIn) m_items.push_back(std::move(own));
    predictAgain();
    Q_EMIT changed();
}

void Scenario::clear() {
    m_items.clear();
    predictAgain();
    Q_EMIT changed();
}

std::vector<std::string> Scenario::follow(const Snapshot& snapshot, bool isSameRun) {
    if (snapshot.findings == m_snapshot.findings) return {};
    const auto before = m_snapshot.unsearched ? m_snapshot.unsearched->profile : nullptr;
    const auto after = snapshot.unsearched ? snapshot.unsearched->profile : nullptr;
    m_snapshot = {.unsearched = snapshot.unsearched, .findings = snapshot.findings};
    m_forecast.reset();

    std::vector<std::string> lost;
    if (after != before && !(after && isSameRun)) m_items.clear();
    if (after != before) {
        for (const Supposition& item : std::exchange(m_items, {})) {
            if (std::optional<Supposition> kept = carriedOver(item, *before, *after)) {
                m_items.push_back(std::move(*kept));
            } else {
                lost.push_back(item.label());
            }
        }
    }
    std::erase_if(m_items, [&](const Supposition& item) { return isOnDismissed(item, snapshot); });
    predictAgain();
    return lost;
}

void Scenario::predictAgain() {
    if (m_items.empty()) {
        m_forecast.reset();
        return m_predicting.cancel();
    }
    m_predicting.start(
        [items = m_items, snapshot = m_snapshot](const Job& job) {
            return std::make_shared<const Forecast>(forecastOf(items, snapshot, job));
        },
        [this](std::shared_ptr<const Forecast> forecast) {
            m_forecast = std::move(forecast);
            Q_EMIT changed();
        });
}

}  // namespace roofwalk
