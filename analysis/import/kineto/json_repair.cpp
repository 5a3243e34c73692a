#include "analysis/import/kineto/json_repair.h"

#include <charconv>

#include <fmt/format.h>

#include "analysis/base/unicode.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

// Plain: a string ends at its first unescaped quote, as in JSON.
// Loose: it ends at the first quote that is followed by what could follow a string there.
enum class Quotes : std::uint8_t { Plain, Loose };

enum class Within : std::uint8_t { Document, Event, Object, Array };

std::optional<unsigned> unicodeEscapeAt(std::string_view text) {
    if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
    unsigned unit = 0;
    const char* end = text.data() + 6;
    if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
    return unit;
}

// Of the valid escape that starts `text`, or 0.
std::size_t escapeLength(std::string_view text) {
    if (text.size() >= 2 && contains("\"\\/bfnrt", text.substr(1, 1))) return 2;
    const auto unit = unicodeEscapeAt(text);
    if (!unit) return 0;
    if (*unit < 0xD800 || *unit > 0xDFFF) return 6;
    const auto low = unicodeEscapeAt(text.substr(6));
    return *unit < 0xDC00 && low >= 0xDC00U && low <= 0xDFFFU ? 12 : 0;
}

bool hasBadEscape(std::string_view content) {
    for (auto at = content.find('\\'); at != std::string_view::npos; at = content.find('\\', at)) {
        const std::size_t length = escapeLength(content.substr(at));
        if (length == 0) return true;
        at += length;
    }
    return false;
}

// Copies one value into valid JSON. Each step returns false once the outcome is settled.
class Mender {
public:
    Mender(std::string_view text, bool atEnd, Quotes quotes)
        : m_text(text), m_atEnd(atEnd), m_quotes(quotes) {}

    Repair run() {
        if (value(Within::Document, 0) && endsWell()) m_repair.outcome = RepairOutcome::Complete;
        return std::move(m_repair);
    }

private:
    bool stop(RepairOutcome outcome) {
        m_repair.outcome = outcome;
        return false;
    }

    bool reachToken() {
        m_at = skipSpace(m_text, m_at);
        return m_at < m_text.size() || stop(RepairOutcome::CutShort);
    }

    // A stray quote can close a value early; what follows then gives it away.
    bool endsWell() {
        m_repair.length = m_at;
        if (!reachToken()) return m_atEnd;
        const char next = m_text[m_at];
        return contains(std::string_view(",]}{\0", 5), {&next, 1}) || stop(RepairOutcome::Hopeless);
    }

    bool value(Within parent, int depth) {
        if (!reachToken()) return false;
        switch (m_text[m_at]) {
        case '{': return container(depth == 0 ? Within::Event : Within::Object, depth + 1);
        case '[': return container(Within::Array, depth + 1);
        case '"':
            return string(parent == Within::Event && m_isFixedField ? Quotes::Plain : m_quotes,
                          parent);
        default: return bareValue(parent);
        }
    }

    bool container(Within kind, int depth) {
        if (depth > kMaxNesting) {
            throw Unreadable(
                fmt::format("its JSON nests deeper than the limit of {} levels", kMaxNesting));
        }
        const char close = kind == Within::Array ? ']' : '}';
        m_repair.json += m_text[m_at++];
        for (bool first = true;; first = false) {
            const std::size_t separator = m_at;
            int commas = 0;
            for (; reachToken() && m_text[m_at] == ','; ++m_at) ++commas;
            if (m_at == m_text.size()) return false;

            const bool closes = m_text[m_at] == close;
            const int wanted = first || closes ? 0 : 1;
            if (commas < wanted) return stop(RepairOutcome::Hopeless);
            if (commas > wanted) m_repair.defects.add(Defect::MisplacedComma, separator);
            if (closes) break;
            if (!first) m_repair.json += ',';
            if ((kind != Within::Array && !key()) || !value(kind, depth)) return false;
        }
        m_repair.json += m_text[m_at++];
        return true;
    }

    bool key() {
        if (m_text[m_at] != '"') return stop(RepairOutcome::Hopeless);
        const std::string_view name = keyAt(m_text, m_at).key;
        m_isFixedField = isEventKey(name) && name != "name";
        if (!string(Quotes::Plain, Within::Object) || !reachToken()) return false;
        if (m_text[m_at] != ':') return stop(RepairOutcome::Hopeless);
        m_repair.json += m_text[m_at++];
        return true;
    }

    bool bareValue(Within parent) {
        constexpr std::string_view kDelimiters(",:{}[]\" \t\r\n\0", 12);
        const std::size_t end = m_text.find_first_of(kDelimiters, m_at);
        if (end == std::string_view::npos) return stop(RepairOutcome::CutShort);
        const std::string_view token = m_text.substr(m_at, end - m_at);
        if (token.empty() && (parent == Within::Array || !contains(",}", m_text.substr(end, 1)))) {
            return stop(RepairOutcome::Hopeless);
        }
        const bool valid = startsLikeJsonScalar(token);
        if (!valid) {
            m_repair.defects.add(token.empty() ? Defect::MissingValue : Defect::BareValue, m_at);
        }
        m_repair.json += valid ? token : "null";
        m_at = end;
        return true;
    }

    bool string(Quotes quotes, Within parent) {
        const std::size_t start = m_at + 1;
        if (!(quotes == Quotes::Plain ? reachPlainEnd() : reachLooseEnd(parent))) return false;
        const std::string_view content = m_text.substr(start, m_at++ - start);
        writeString(content, start);
        return true;
    }

    // A run of zeros is a hole in the file, and any text after it belongs to another event.
    bool isAtHole() const {
        return m_text[m_at] == '\0' && m_text.substr(m_at, 8) == std::string(8, '\0');
    }

    bool reachPlainEnd() {
        for (++m_at; m_at < m_text.size(); m_at += m_text[m_at] == '\\' ? 2 : 1) {
            if (m_text[m_at] == '"') return true;
            if (isAtHole()) return stop(RepairOutcome::Hopeless);
        }
        return stop(RepairOutcome::CutShort);
    }

    bool reachLooseEnd(Within parent) {
        constexpr std::size_t kLongestLooseString = 64 << 10;
        const std::size_t limit = m_at + kLongestLooseString;
        for (++m_at; m_at < limit; ++m_at) {
            if (m_at == m_text.size()) return stop(RepairOutcome::CutShort);
            if (isAtHole()) break;
            if (m_text[m_at] != '"') continue;
            // Running on into the next event would give this one that event's times.
            if (m_text.substr(m_at).starts_with("\"ph\":")) break;
            const Seen ends = canFollowString(m_at + 1, parent);
            if (ends != Seen::No) return ends == Seen::Yes || stop(RepairOutcome::CutShort);
        }
        return stop(RepairOutcome::Hopeless);
    }

    Seen canFollowString(std::size_t at, Within parent) const {
        at = skipSpace(m_text, at);
        if (at == m_text.size()) return Seen::NeedMore;
        if (m_text[at] == ',' && parent != Within::Array) {
            const KeyAhead next = keyAt(m_text, at + 1);
            const bool unknown = parent == Within::Event && !isEventKey(next.key);
            return next.seen == Seen::Yes && unknown ? Seen::No : next.seen;
        }
        const std::size_t after = skipSpace(m_text, at + 1);
        const bool closes = m_text[at] == (parent == Within::Array ? ']' : '}');
        if (m_text[at] != ',' && !closes) return Seen::No;
        if (after == m_text.size())
            return closes && parent == Within::Document ? Seen::Yes : Seen::NeedMore;
        if (closes) return contains(",]}", m_text.substr(after, 1)) ? Seen::Yes : Seen::No;
        // In an array, the next element; `, "word":` is more of this string.
        if (m_text[after] != '"') return Seen::No;
        const Seen isKey = keyAt(m_text, after).seen;
        if (isKey == Seen::NeedMore && !m_atEnd) return isKey;
        return isKey == Seen::Yes ? Seen::No : Seen::Yes;
    }

    void writeString(std::string_view content, std::size_t offset) {
        // One illegal escape shows a Windows path, in which even "\n" is a separator and an n.
        const bool literalBackslashes = hasBadEscape(content);
        unsigned noted = 0;  // a bit for each Defect, which counts once per string
        const auto mend = [&](Defect defect, std::size_t at, std::string_view replacement) {
            const unsigned bit = 1U << static_cast<unsigned>(defect);
            if ((noted & bit) == 0) m_repair.defects.add(defect, offset + at);
            noted |= bit;
            m_repair.json += replacement;
        };
        m_repair.json += '"';
        std::size_t invalid = findInvalidUtf8(content);
        for (std::size_t at = 0; at < content.size(); ++at) {
            const auto c = static_cast<unsigned char>(content[at]);
            if (c == '"') {
                mend(Defect::UnescapedQuote, at, "\\\"");
            } else if (c < ' ') {
                mend(Defect::ControlCharacter, at, fmt::format("\\u{:04x}", c));
            } else if (c == '\\' && literalBackslashes) {
                mend(Defect::BadEscape, at, "\\\\");
            } else if (c == '\\') {
                m_repair.json += content.substr(at++, 2);
            } else if (at == invalid) {
                mend(Defect::InvalidUtf8, at, "\uFFFD");
                invalid = findInvalidUtf8(content, at + 1);
            } else {
                m_repair.json += content[at];
            }
        }
        m_repair.json += '"';
    }

    std::string_view m_text;
    bool m_atEnd;
    Quotes m_quotes;
    std::size_t m_at = 0;
    bool m_isFixedField =
        false;  // the last key is one, like "cat", whose value holds no user's text
    Repair m_repair;
};

}  // namespace

bool isWellEncoded(std::string_view content) {
    return !hasBadEscape(content) && findInvalidUtf8(content) == std::string_view::npos;
}

Repair repairValue(std::string_view text, bool atEnd) {
    Repair plain = Mender(text, atEnd, Quotes::Plain).run();
    if (plain.outcome == RepairOutcome::Complete) return plain;
    if (plain.outcome == RepairOutcome::CutShort && !atEnd) return plain;
    Repair loose = Mender(text, atEnd, Quotes::Loose).run();
    if (loose.outcome == RepairOutcome::Complete || !atEnd) return loose;
    return plain;
}

}  // namespace roofwalk
