#include "analysis/triton/python_syntax.h"

#include <algorithm>
#include <array>
#include <span>

#include "analysis/base/text.h"

namespace roofwalk::python {
namespace {

using Kind = Expression::Kind;
using Tokens = std::span<const std::string_view>;

constexpr std::size_t kMostStatements = 10'000;
constexpr std::size_t kMostStatementTokens = 1'000;  // which also bounds the depth of recursion

struct OtherSyntax {};

bool isWordCharacter(char c) {
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::size_t wordLength(std::string_view text) {
    const bool isNumber = isDigit(text.front());
    std::size_t end = 1;
    for (; end < text.size(); ++end) {
        const char c = text[end];
        const bool isInNumber = c == '.' || ((c == '-' || c == '+') && text[end - 1] == 'e');
        if (!isWordCharacter(c) && !(isNumber && isInNumber)) break;
    }
    return end;
}

std::size_t tokenLength(std::string_view text) {
    if (isWordCharacter(text.front())) return wordLength(text);
    if (text.front() == '"' || text.front() == '\'') {
        const std::string_view quote = text.substr(0, text.starts_with(R"(""")") ? 3 : 1);
        const std::size_t close = text.find(quote, quote.size());
        if (close == std::string_view::npos) throw OtherSyntax{};
        return close + quote.size();
    }
    const bool isPair =
        isOneOf(text.substr(0, 2),
                {"//", "**", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=", "*=", "&=", "|="});
    return isPair ? 2 : 1;
}

int nestingChange(std::string_view token) {
    return int{isOneOf(token, {"(", "[", "{"})} - int{isOneOf(token, {")", "]", "}"})};
}

// Takes one logical line off `code`. A blank line or a comment has no tokens.
std::vector<std::string_view> takeLine(std::string_view& code) {
    std::vector<std::string_view> tokens;
    int depth = 0;
    while (!code.empty()) {
        const char next = code.front();
        std::size_t length = 1;
        if (next == '#') {
            length = std::min(code.find('\n'), code.size());
        } else if (!isSpace(next)) {
            length = tokenLength(code);
            depth += nestingChange(tokens.emplace_back(code.substr(0, length)));
        }
        code.remove_prefix(length);
        if (next == '\n' && depth <= 0) break;
    }
    return tokens;
}

// How tightly a binary operator binds; 0 for any other token.
int strengthOf(std::string_view token) {
    static const std::array<std::vector<std::string_view>, 9> kLevels{{
        {"if", "else", "or", "and"},
        {"<", "<=", ">", ">=", "==", "!=", "is"},
        {"|"},
        {"^"},
        {"&"},
        {"<<", ">>"},
        {"+", "-"},
        {"*", "/", "//", "%"},
        {"**"},
    }};
    const auto* level = std::ranges::find_if(
        kLevels, [&](const auto& signs) { return std::ranges::count(signs, token) > 0; });
    return level == kLevels.end() ? 0 : static_cast<int>(level - kLevels.begin()) + 1;
}

Expression nodeOver(Kind kind, std::string_view text, Expression first) {
    Expression node{.kind = kind, .text = text};
    node.parts.push_back(std::move(first));
    return node;
}

class ExpressionParser {
public:
    explicit ExpressionParser(Tokens tokens) : m_tokens(tokens) {}

    // An empty list if there are no tokens.
    Expression whole() { return inBrackets(""); }

private:
    std::string_view peek(std::size_t ahead = 0) const {
        return ahead < m_tokens.size() ? m_tokens[ahead] : std::string_view();
    }
    std::string_view take() {
        if (m_tokens.empty()) throw OtherSyntax{};
        const std::string_view token = m_tokens.front();
        m_tokens = m_tokens.subspan(1);
        return token;
    }
    bool accept(std::string_view token) {
        return peek() == token && (token.empty() || take() == token);
    }

    Expression binary(int weakest = 1) {
        Expression left = unary();
        while (strengthOf(peek()) >= weakest) {
            const std::string_view sign = take();
            left = nodeOver(Kind::Operator, sign, std::move(left));
            left.parts.push_back(binary(strengthOf(sign) + 1));
        }
        return left;
    }

    Expression unary() {
        if (!isOneOf(peek(), {"-", "~", "not"})) return withSuffixes(atom());
        const std::string_view sign = take();
        return nodeOver(Kind::Operator, sign, unary());
    }

    Expression atom() {
        const std::string_view token = take();
        if (token == "(") return inBrackets(")");
        if (token == "[") return listUpTo("]", {});
        if (token.front() == '"' || token.front() == '\'')
            return {.kind = Kind::Text, .text = token.substr(1, token.size() - 2)};
        if (!isWordCharacter(token.front())) throw OtherSyntax{};
        const auto number = isDigit(token.front()) ? parseReal(token) : std::nullopt;
        return {.kind = number ? Kind::Number : Kind::Name,
                .text = token,
                .number = number.value_or(0)};
    }

    Expression withSuffixes(Expression base) {
        while (isOneOf(peek(), {".", "(", "["})) {
            const std::string_view suffix = take();
            if (suffix == "(") {
                base = listUpTo(")", nodeOver(Kind::Call, {}, std::move(base)));
            } else if (suffix == ".") {
                base = nodeOver(Kind::Attribute, take(), std::move(base));
            } else {
                for (int depth = 1; depth > 0;) depth += nestingChange(take());
                base = nodeOver(Kind::Subscript, {}, std::move(base));
            }
        }
        return base;
    }

    Expression inBrackets(std::string_view close) {
        Expression list = listUpTo(close, {});
        return list.parts.size() == 1 ? std::move(list.parts.front()) : std::move(list);
    }

    Expression listUpTo(std::string_view close, Expression list) {
        while (!accept(close)) {
            std::string_view keyword;
            if (peek(1) == "=") {
                keyword = take();
                take();
            }
            list.parts.push_back(binary());
            list.parts.back().keyword = keyword;
            if (!accept(",") && peek() != close) throw OtherSyntax{};
        }
        return list;
    }

    Tokens m_tokens;
};

// Where the first of these tokens stands outside all brackets; the end if none does.
std::size_t findOutsideBrackets(Tokens tokens, std::initializer_list<std::string_view> wanted) {
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (depth == 0 && isOneOf(tokens[at], wanted)) return at;
        depth += nestingChange(tokens[at]);
    }
    return tokens.size();
}

Statement parseStatement(Tokens tokens, std::size_t indent) {
    if (tokens.size() > kMostStatementTokens) throw OtherSyntax{};
    Statement statement{.indent = indent};
    if (isOneOf(tokens.front(), {"for", "while", "if", "elif", "else", "return", "pass"})) {
        statement.opener = tokens.front();
        tokens = tokens.subspan(1);
        if (!tokens.empty() && tokens.back() == ":") tokens = tokens.first(tokens.size() - 1);
    }
    std::string_view sign = "=";
    if (const std::size_t at =
            findOutsideBrackets(tokens, {"=", "in", "+=", "-=", "*=", "&=", "|="});
        at < tokens.size()) {
        for (const std::string_view name : tokens.first(at)) {
            if (name == ":") break;  // its type follows
            if (isWordCharacter(name.front())) statement.targets.push_back(name);
        }
        if (statement.targets.empty()) throw OtherSyntax{};
        sign = tokens[at];
        tokens = tokens.subspan(at + 1);
    }
    statement.value = ExpressionParser(tokens).whole();
    if (isOneOf(sign, {"=", "in"})) return statement;
    Expression update = nodeOver(Kind::Operator, sign.substr(0, 1),
                                 {.kind = Kind::Name, .text = statement.targets.front()});
    update.parts.push_back(std::move(statement.value));
    statement.value = std::move(update);
    return statement;
}

// From the tokens of "def name(a, b: tl.constexpr):".
std::vector<std::string_view> parametersIn(Tokens header) {
    constexpr std::size_t kAroundParameters = 5;
    if (header.size() < kAroundParameters) throw OtherSyntax{};
    std::vector<std::string_view> names;
    for (Tokens rest = header.subspan(3, header.size() - kAroundParameters); !rest.empty();) {
        const Tokens parameter = rest.first(findOutsideBrackets(rest, {","}));
        if (!parameter.empty() && parameter.back() != "constexpr")
            names.push_back(parameter.front());
        rest = rest.subspan(std::min(parameter.size() + 1, rest.size()));
    }
    return names;
}

Function parseFunction(std::string_view code) {
    Function function{.parameters = parametersIn(takeLine(code))};
    while (!code.empty()) {
        const std::size_t indent = code.find_first_not_of(" \t");
        const std::vector<std::string_view> tokens = takeLine(code);
        if (tokens.empty()) continue;
        if (indent == 0) break;
        if (function.body.size() == kMostStatements) throw OtherSyntax{};
        function.body.push_back(parseStatement(tokens, indent));
    }
    return function;
}

}  // namespace

std::optional<Function> parseKernelFunction(std::string_view code) {
    // Helpers come before the kernel, and a benchmark may follow it.
    const std::size_t start = code.find("\ndef ", code.rfind("@triton.jit"));
    if (start == std::string_view::npos) return std::nullopt;
    try {
        return parseFunction(code.substr(start + 1));
    } catch (const OtherSyntax&) {
        return std::nullopt;
    }
}

}  // namespace roofwalk::python
