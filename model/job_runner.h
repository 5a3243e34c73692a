#pragma once

#include <QObject>
#include <functional>
#include <map>
#include <memory>
#include <thread>

#include "analysis/base/job.h"

namespace roofwalk {

// Runs work off the GUI thread. Jobs are numbered: starting one stops the one before, and only the
// latest job's result, failure or progress is ever delivered.
class JobRunner : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;
    ~JobRunner() override;

    // `work(job)` runs on its own thread, so it must own all that it reads. `done(result)` then
    // runs on this object's thread.
    template <typename Work, typename Done>
    void start(Work work, Done done) {
        run([work = std::move(work), done = std::move(done)](const Job& job) -> Delivery {
            auto result = std::make_shared<decltype(work(job))>(work(job));
            return [done, result] { done(std::move(*result)); };
        });
    }

    void cancel();
    // With no signal, for when another run is opened and some views have yet to hear of it.
    void cancelQuietly();
    bool isBusy() const { return m_busy; }

Q_SIGNALS:
    void progressed(const roofwalk::Progress& progress);
    void failed(const QString& message, bool isWrongUsage = false);
    void busyChanged();  // after the result or the failure

private:
    using Delivery = std::function<void()>;
    using Task = std::function<Delivery(const Job&)>;

    void run(Task task);
    Delivery attempt(const Task& task, std::uint64_t number, const std::stop_token& stop);
    void finish(std::uint64_t number, const Delivery& deliver);
    void stopAll();

    std::map<std::uint64_t, std::jthread> m_threads;  // a stopped job stays until it returns
    std::uint64_t m_latest = 0;
    bool m_busy = false;
};

}  // namespace roofwalk
