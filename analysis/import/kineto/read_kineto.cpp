#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "analysis/base/text.h"
#include "analysis/import/importers.h"
#include "analysis/import/kineto/document_reader.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

// Inflating and storing are each serial, and a few parsers keep up with them.
constexpr unsigned kMostReaderThreads = 8;
constexpr std::size_t kChunksPerThread = 3;

struct Chunk {
    std::vector<char> memory;
    std::string_view text;
    bool isFirst = false;
    Progress progress;

    std::optional<EventRun> run;  // what the guess made of it
    EventBatch batch;
    bool isParsed = false;
};

// Each thread takes a chunk from the source and parses it, on the guess that it starts between two
// events. Chunks then go to the document in file order. The document knows whether the guess was
// right, and reads the chunk again if not. A ring of chunks bounds the memory.
class ReadPipeline {
public:
    ReadPipeline(ByteSource& source, const Job& job, std::size_t chunkBytes, unsigned threads)
        : m_source(source),
          m_job(job),
          m_chunkBytes(chunkBytes),
          m_threads(threads),
          m_ring(threads * kChunksPerThread),
          m_document(job) {}

    Trace run() {
        {
            std::vector<std::jthread> helpers;
            try {
                while (helpers.size() + 1 < m_threads) helpers.emplace_back([this] { work(); });
            } catch (const std::system_error&) {
                // A process limit allows no more threads; those that started will do.
            }
            work();
        }
        if (m_failure) std::rethrow_exception(m_failure);
        return m_document.finish(m_source.defect());
    }

private:
    void work() {
        try {
            EventParser parser;
            while (Chunk* chunk = take()) {
                chunk->run = guess(*chunk, parser);
                handOver(*chunk);
            }
        } catch (...) {
            const std::scoped_lock lock(m_ringMutex);
            if (!m_failure) m_failure = std::current_exception();
            m_ringChanged.notify_all();
        }
    }

    Chunk& chunkNumber(std::size_t number) { return m_ring[number % m_ring.size()]; }

    // Null when there is nothing more to do.
    Chunk* take() {
        const std::scoped_lock lock(m_sourceMutex);
        if (m_sourceEnded || !waitForRoom()) return nullptr;
        Chunk& chunk = chunkNumber(m_chunksTaken);
        const std::size_t kept = m_leftover.size();
        chunk.memory.resize(std::max(chunk.memory.size(), kept + m_chunkBytes));
        char* start = chunk.memory.data();
        m_leftover.copy(start, kept);
        const std::size_t fresh = m_source.read({start + kept, m_chunkBytes});
        m_sourceEnded = fresh < m_chunkBytes;

        const std::string_view text(start, kept + fresh);
        const std::size_t cut =
            m_sourceEnded ? text.size() : std::min(guessLastEventBoundary(text), text.size());
        m_leftover = text.substr(cut);
        chunk.text = {start, cut};
        chunk.isFirst = m_chunksTaken++ == 0;
        chunk.progress = m_source.progress();
        return &chunk;
    }

    bool waitForRoom() {
        std::unique_lock lock(m_ringMutex);
        m_ringChanged.wait(
            lock, [&] { return m_failure || m_chunksTaken - m_chunksStored < m_ring.size(); });
        return !m_failure;
    }

    static std::optional<EventRun> guess(Chunk& chunk, EventParser& parser) {
        if (chunk.isFirst) return std::nullopt;
        try {
            return readEvents(chunk.text, false, parser, chunk.batch);
        } catch (const Unreadable&) {
            return std::nullopt;  // if the guess was right, the document will meet this itself
        }
    }

    // No thread waits for its turn: whichever finds the next chunks ready stores them.
    void handOver(Chunk& parsed) {
        std::unique_lock lock(m_ringMutex);
        parsed.isParsed = true;
        if (std::exchange(m_isStoring, true)) return;
        while (chunkNumber(m_chunksStored).isParsed) {
            Chunk& next = chunkNumber(m_chunksStored);
            lock.unlock();
            store(next);
            lock.lock();
            next.isParsed = false;
            ++m_chunksStored;
            m_ringChanged.notify_all();
        }
        m_isStoring = false;
    }

    void store(const Chunk& chunk) {
        if (chunk.run && m_document.isBetweenEvents()) {
            m_document.addParsed(chunk.text, *chunk.run, chunk.batch);
        } else {
            m_document.addText(chunk.text);
        }
        m_job.report(chunk.progress);
    }

    ByteSource& m_source;
    const Job& m_job;
    const std::size_t m_chunkBytes;
    const unsigned m_threads;
    std::vector<Chunk> m_ring;
    DocumentReader m_document;  // only for the thread that is storing

    std::mutex m_sourceMutex;  // guards the source and the next three
    std::string m_leftover;    // what followed the last cut
    std::size_t m_chunksTaken = 0;
    bool m_sourceEnded = false;

    std::mutex m_ringMutex;  // guards Chunk::isParsed and the rest
    std::condition_variable m_ringChanged;
    std::size_t m_chunksStored = 0;
    bool m_isStoring = false;
    std::exception_ptr m_failure;
};

}  // namespace

bool startsLikeKineto(std::string_view head) {
    return containsAny(head, {R"("traceEvents")", R"("deviceProperties")", R"("ph")"});
}

Trace readKineto(ByteSource& source, const Job& job, const ReadOptions& options) {
    const unsigned threads = options.threads > 0 ? options.threads
                                                 : std::clamp(std::thread::hardware_concurrency(),
                                                              1U, kMostReaderThreads);
    return ReadPipeline(source, job, options.chunkBytes, threads).run();
}

}  // namespace roofwalk
