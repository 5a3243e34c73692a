#pragma once

#include "analysis/schedule/whatif/what_if.h"
#include "model/derived_track.h"
#include "model/job_runner.h"
#include "model/supposition.h"

namespace roofwalk {

// What the step would be under some suppositions.
struct Forecast {
    struct Alone {
        Supposition supposition;
        std::optional<Prediction> prediction;  // none if it does not apply, and is left out
    };

    std::vector<Alone> items;
    std::optional<Prediction> together;  // none if the step model is withheld
    std::vector<std::string> notes;
    TimeRange recordedStep;  // under which the tracks lie
    DerivedTracks tracks;

    const Alone* find(const Supposition& supposition) const;
};

// The ticked fixes and the user's other suppositions, which are predicted together in the
// background. They outlast a change of range, peaks or rank, and a reload.
class Scenario : public QObject {
    Q_OBJECT

public:
    const std::vector<Supposition>& items() const { return m_items; }
    bool has(const Supposition& supposition) const;
    // Work that is made faster is no longer removed, and the other way round. Nothing is supposed
    // of a dismissed finding.
    void set(const Supposition& supposition, bool isIn);
    void toggle(const Supposition& supposition) { set(supposition, !has(supposition)); }
    void clear();

    // Always of the snapshot that is followed, or null. While runner() is busy, it is of the items
    // as they were.
    const Forecast* forecast() const { return m_forecast.get(); }
    const JobRunner& runner() const { return m_predicting; }

    // Signals no change, as views are about to hear of the snapshot. Another run empties the
    // scenario. Returns the labels of the items that a new reading of the same run has no place
    // for.
    std::vector<std::string> follow(const Snapshot& snapshot, bool isSameRun);

Q_SIGNALS:
    void changed();  // the items, or the forecast

private:
    void predictAgain();

    Snapshot m_snapshot;
    std::vector<Supposition> m_items;
    std::shared_ptr<const Forecast> m_forecast;
    JobRunner m_predicting;
};

}  // namespace roofwalk
