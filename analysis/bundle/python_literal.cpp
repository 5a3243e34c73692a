#include "analysis/bundle/python_literal.h"

#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : m_rest(text) {}

    nlohmann::json whole() {
        nlohmann::json parsed = value(0);
        return m_failed || !trim(m_rest).empty() ? nlohmann::json() : parsed;
    }

private:
    static constexpr int kDeepest = 200;

    nlohmann::json value(int depth) {
        if (depth > kDeepest) return fail();
        if (take('[')) return sequence(']', depth);
        if (take('(')) return sequence(')', depth);
        if (take('{')) return dictionary(depth);
        if (take('\'')) return string('\'');
        if (take('"')) return string('"');
        return word(depth);
    }

    nlohmann::json sequence(char closer, int depth) {
        nlohmann::json items = nlohmann::json::array();
        while (!m_failed && !take(closer)) {
            items.push_back(value(depth + 1));
            endItem(closer);
        }
        return items;
    }

    nlohmann::json dictionary(int depth) {
        nlohmann::json members = nlohmann::json::object();
        while (!m_failed && !take('}')) {
            const nlohmann::json key = value(depth + 1);
            if (!key.is_string() || !take(':')) return fail();
            members[key.get<std::string>()] = value(depth + 1);
            endItem('}');
        }
        return members;
    }

    nlohmann::json string(char quote) {
        std::string text;
        while (!m_rest.empty()) {
            const char c = next();
            if (c == quote) return validUtf8(text);
            if (c == '\\' && !m_rest.empty()) {
                appendEscape(text);
            } else {
                text += c;
            }
        }
        return fail();
    }

    void appendEscape(std::string& text) {
        const char c = next();
        switch (c) {
        case 'n': text += '\n'; break;
        case 'r': text += '\r'; break;
        case 't': text += '\t'; break;
        case 'x': appendUtf8(text, hexadecimal(2)); break;
        case 'u': appendUtf8(text, hexadecimal(4)); break;
        case 'U': appendUtf8(text, hexadecimal(8)); break;
        default: text += c;
        }
    }

    std::uint32_t hexadecimal(std::size_t length) {
        const std::string_view digits = m_rest.substr(0, length);
        m_rest.remove_prefix(digits.size());
        std::uint32_t code = 0xFFFD;
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
        return code;
    }

    // A number, a constant, or a call that wraps one value.
    nlohmann::json word(int depth) {
        const std::string_view token = m_rest.substr(0, m_rest.find_first_of(",:()[]{} \t\r\n"));
        if (token.empty()) return fail();
        m_rest.remove_prefix(token.size());
        if (take('(')) {
            const nlohmann::json arguments = sequence(')', depth);
            return arguments.empty() ? nlohmann::json() : arguments.front();
        }
        if (const auto integer = parseInteger(token)) return *integer;
        if (const auto real = parseReal(token)) return *real;
        if (isOneOf(token, {"True", "true"})) return true;
        if (isOneOf(token, {"False", "false"})) return false;
        return isOneOf(token, {"None", "null", "nan", "inf", "-inf"}) ? nlohmann::json() : fail();
    }

    void endItem(char closer) {
        if (!take(',') && !m_rest.starts_with(closer)) fail();
    }

    bool take(char c) {
        constexpr std::string_view kNoBreakSpace = "\u00A0";  // from a trip through a web page
        while (!m_rest.empty() && (isSpace(m_rest.front()) || m_rest.starts_with(kNoBreakSpace))) {
            m_rest.remove_prefix(isSpace(m_rest.front()) ? 1 : kNoBreakSpace.size());
        }
        if (!m_rest.starts_with(c)) return false;
        m_rest.remove_prefix(1);
        return true;
    }

    char next() {
        const char c = m_rest.front();
        m_rest.remove_prefix(1);
        return c;
    }

    nlohmann::json fail() {
        m_failed = true;
        return {};
    }

    std::string_view m_rest;
    bool m_failed = false;
};

std::string pythonString(std::string_view text) {
    std::string literal = "'";
    for (const char c : text) {
        if (c == '\'' || c == '\\') literal += '\\';
        if (static_cast<unsigned char>(c) < 0x20) {
            literal += fmt::format("\\x{:02x}", static_cast<int>(c));
        } else {
            literal += c;
        }
    }
    return literal + "'";
}

}  // namespace

nlohmann::json parsePythonLiteral(std::string_view text) {
    return LiteralParser(text).whole();
}

std::string pythonLiteral(const nlohmann::json& value, Sequences sequences) {
    if (value.is_null()) return "None";
    if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
    if (value.is_string()) return pythonString(value.get_ref<const std::string&>());
    if (value.is_number()) return value.dump();
    std::vector<std::string> items;
    for (auto item = value.begin(); item != value.end(); ++item) {
        const std::string key = value.is_object() ? pythonString(item.key()) + ": " : "";
        items.push_back(key + pythonLiteral(*item, sequences));
    }
    const std::string inside = join(items, ", ");
    if (value.is_object()) return "{" + inside + "}";
    if (sequences == Sequences::AsLists) return "[" + inside + "]";
    return "(" + inside + (items.size() == 1 ? ",)" : ")");
}

}  // namespace roofwalk
