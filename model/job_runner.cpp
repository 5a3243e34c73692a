#include "model/job_runner.h"

#include <chrono>

#include "analysis/base/error.h"
#include "model/qt_text.h"

namespace roofwalk {

JobRunner::~JobRunner() {
    stopAll();
    m_threads.clear();  // joins them while they can still post to this object
}

void JobRunner::cancelQuietly() {
    const QSignalBlocker quiet(this);
    cancel();
}

void JobRunner::cancel() {
    stopAll();
    if (std::exchange(m_busy, false)) Q_EMIT busyChanged();
}

void JobRunner::run(Task task) {
    stopAll();
    const std::uint64_t number = m_latest;
    m_threads[number] =
        std::jthread([this, number, task = std::move(task)](const std::stop_token& stop) {
            QMetaObject::invokeMethod(
                this,
                [this, number, deliver = attempt(task, number, stop)] { finish(number, deliver); },
                Qt::QueuedConnection);
        });
    m_busy = true;
    Q_EMIT busyChanged();
}

// On the job's thread.
JobRunner::Delivery JobRunner::attempt(const Task& task, std::uint64_t number,
                                       const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    constexpr auto kProgressInterval = std::chrono::milliseconds(40);

    Clock::time_point lastTime;
    std::string_view lastStage;
    const auto onProgress = [&](const Progress& progress) {
        if (progress.stage == lastStage && Clock::now() - lastTime < kProgressInterval) return;
        lastTime = Clock::now();
        lastStage = progress.stage;
        const auto announce = [this, number, progress] {
            if (number == m_latest) Q_EMIT progressed(progress);
        };
        QMetaObject::invokeMethod(this, announce, Qt::QueuedConnection);
    };
    try {
        return task({stop, onProgress});
    } catch (const std::bad_alloc&) {
        return [this] { Q_EMIT failed("There is not enough memory to finish."); };
    } catch (const std::exception& error) {
        const bool isWrongUsage = dynamic_cast<const UsageError*>(&error) != nullptr;
        return [this, message = qt(error.what()), isWrongUsage] {
            Q_EMIT failed(message, isWrongUsage);
        };
    }
}

void JobRunner::finish(std::uint64_t number, const Delivery& deliver) {
    m_threads.erase(number);
    if (number != m_latest) return;
    m_busy = false;
    deliver();
    Q_EMIT busyChanged();
}

void JobRunner::stopAll() {
    ++m_latest;
    for (auto& [number, thread] : m_threads) thread.request_stop();
}

}  // namespace roofwalk
