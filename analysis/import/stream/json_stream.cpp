#include "analysis/import/stream/json_stream.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Finds where a value ends, a character at a time.
class ValueScanner {
public:
    // False for the first character that is no part of the value.
    bool takes(char c) {
        if (m_isInString) {
            m_isInString = m_isEscaped || c != '"';
            m_isEscaped = !m_isEscaped && c == '\\';
            return true;
        }
        const bool closes = c == '}' || c == ']';
        if (m_depth == 0 && (closes || c == ',' || c == ':' || isSpace(c))) return false;
        m_isInString = c == '"';
        m_depth += (c == '{' || c == '[') - closes;
        return true;
    }

private:
    std::int64_t m_depth = 0;
    bool m_isInString = false;
    bool m_isEscaped = false;
};

}  // namespace

bool JsonStream::refill() {
    m_text.erase(0, m_start);
    m_dropped += m_start;
    m_at -= std::exchange(m_start, 0);
    const std::size_t kept = m_text.size();
    if (kept > kMaxEventBytes) {
        throw Unreadable(fmt::format("the value at byte {} is larger than the limit of {} MiB",
                                     m_dropped, kMaxEventBytes >> 20));
    }
    m_text.resize(kept + m_chunkBytes);
    m_text.resize(kept + m_source.read(std::span(m_text).subspan(kept)));
    m_job.report(m_source.progress());
    return m_text.size() > kept;
}

bool JsonStream::isAtEnd() {
    // A byte-order mark goes for space, and so do the zeros that pad some files.
    constexpr std::string_view kSpace(" \n\r\t\xEF\xBB\xBF\0", 8);
    do {
        m_start = m_at = std::min(m_text.find_first_not_of(kSpace, m_at), m_text.size());
    } while (m_at == m_text.size() && refill());
    return m_at == m_text.size();
}

char JsonStream::peek() {
    if (isAtEnd()) throw Broken(Defect::Truncated);
    return m_text[m_at];
}

void JsonStream::scanValue(bool keeps) {
    peek();
    const std::uint64_t start = offset();
    ValueScanner scanner;
    while (true) {
        const std::string_view text = m_text;
        while (m_at < text.size() && scanner.takes(text[m_at])) ++m_at;
        if (m_at < text.size()) break;
        if (!keeps) m_start = m_at;
        if (!refill()) throw Broken(Defect::Truncated);
    }
    if (offset() == start) throw Broken(Defect::SkippedEvent);
}

std::string_view JsonStream::take() {
    scanValue(true);
    return std::string_view(m_text).substr(m_start, m_at - m_start);
}

void JsonStream::forEachIn(char opening, char closing, const std::function<void()>& visit) {
    if (peek() != opening) return skip();
    ++m_at;
    while (peek() != closing) {
        visit();
        if (peek() == ',') ++m_at;
    }
    ++m_at;
}

void JsonStream::forEachElement(const std::function<void()>& visit) {
    forEachIn('[', ']', visit);
}

void JsonStream::forEachMember(const std::function<void(const std::string&)>& visit) {
    forEachIn('{', '}', [&] {
        const std::string quoted(take());
        if (quoted.size() < 2 || quoted.front() != '"' || peek() != ':')
            throw Broken(Defect::SkippedEvent);
        ++m_at;
        visit(quoted.substr(1, quoted.size() - 2));
    });
}

}  // namespace roofwalk
