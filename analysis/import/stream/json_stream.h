#pragma once

#include <string>

#include "analysis/import/stream/byte_source.h"

namespace roofwalk {

// Walks the outer levels of a JSON text of any size, and hands out the values in them as text, for
// a parser to check.
class JsonStream {
public:
    // The text ends too soon, or its outer levels are not JSON. Nothing more can be read.
    struct Broken : std::exception {
        explicit Broken(Defect cause) : defect(cause) {}
        Defect defect;
    };

    JsonStream(ByteSource& source, const Job& job, std::size_t chunkBytes)
        : m_source(source), m_job(job), m_chunkBytes(chunkBytes) {}

    // Each of these four uses up the next value. `visit` must use up the member's or the element's.
    // A value that is not an object, or not an array, is skipped.
    void forEachMember(const std::function<void(const std::string& key)>& visit);
    void forEachElement(const std::function<void()>& visit);
    std::string_view take();  // valid until the next call
    void skip() { scanValue(false); }

    std::uint64_t offset() const { return m_dropped + m_at; }
    bool isAtEnd();

private:
    void forEachIn(char opening, char closing, const std::function<void()>& visit);
    char peek();
    bool refill();
    void scanValue(bool keeps);

    ByteSource& m_source;
    const Job& m_job;
    const std::size_t m_chunkBytes;
    std::string m_text;
    std::size_t m_start = 0;  // of the text that must be kept
    std::size_t m_at = 0;
    std::uint64_t m_dropped = 0;
};

}  // namespace roofwalk
