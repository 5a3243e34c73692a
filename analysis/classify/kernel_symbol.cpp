#include "analysis/classify/kernel_symbol.h"

#include <optional>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

bool isSymbolCharacter(char c) {
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Mangled names are read here because the runtime's demangler gives up on the long ones, and on
// bf16, which is most of what arrives mangled. An identifier is its length and then its text.
std::optional<std::string_view> takeMangledIdentifier(std::string_view& text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto length = parseInteger(text.substr(0, digits));
    if (!(length > 0) || static_cast<std::size_t>(*length) > text.size() - digits)
        return std::nullopt;
    const std::string_view identifier = text.substr(digits, *length);
    text.remove_prefix(digits + *length);
    return identifier;
}

// The length of a token whose digits are not an identifier's length: a literal (Li128E), a
// back-reference (S2_, T0_), bf16 (DF16b) or an enum's value (E0E). Otherwise 1.
std::size_t mangledTokenLength(std::string_view text) {
    const auto upTo = [&](std::string_view ends, std::string_view over, std::size_t from) {
        const std::size_t end = text.find_first_not_of(over, from);
        return end < text.size() && contains(ends, text.substr(end, 1)) ? end + 1 : 1;
    };
    switch (text.front()) {
    case 'L': return upTo("E", "n0123456789", 2);
    case 'S':
    case 'T': return upTo("_", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
    case 'D': return upTo("b_", "F0123456789", 1);
    case 'E': return text.size() > 2 && isDigit(text[1]) && text[2] == 'E' ? 3 : 1;
    default: return 1;
    }
}

std::vector<std::string> mangledArguments(std::string_view text) {
    std::vector<std::string> arguments;
    while (!text.empty()) {
        const auto identifier = takeMangledIdentifier(text);
        if (!identifier) {
            text.remove_prefix(mangledTokenLength(text));
        } else if (text.empty() || !isDigit(text.front())) {  // else it is a namespace
            arguments.emplace_back(*identifier);
        }
    }
    return arguments;
}

std::optional<KernelSymbol> parseMangledSymbol(std::string_view text) {
    if (!text.starts_with("_Z")) return std::nullopt;
    const bool nested = text.starts_with("_ZN");
    text.remove_prefix(nested ? 3 : 2);
    KernelSymbol symbol;
    do {
        if (text.starts_with('L')) text.remove_prefix(1);  // internal linkage
        const auto identifier = takeMangledIdentifier(text);
        if (!identifier) break;
        if (identifier->starts_with("_GLOBAL__N")) continue;
        if (!symbol.name.empty()) symbol.scope += symbol.name + "::";
        symbol.name = *identifier;
    } while (nested);
    if (symbol.name.empty()) return std::nullopt;
    if (text.starts_with('I')) symbol.arguments = mangledArguments(text);
    return symbol;
}

std::vector<std::string> demangledArguments(std::string_view text) {
    std::vector<std::string> arguments;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t start = at;
        while (at < text.size() && isSymbolCharacter(text[at])) ++at;
        if (at > start && !isDigit(text[start]) && !text.substr(at).starts_with("::")) {
            arguments.emplace_back(text.substr(start, at - start));
        }
    }
    return arguments;
}

std::string withoutPart(std::string_view text, std::string_view part) {
    std::string rest;
    for (std::size_t at = 0; (at = text.find(part)) != std::string_view::npos;) {
        rest += text.substr(0, at);
        text.remove_prefix(at + part.size());
    }
    return rest.append(text);
}

// From the end of the return type to the start of the parameters. Return types can hold
// expressions, as in enable_if<(8)>(0)>, so a > inside round brackets closes nothing.
std::string_view withoutSignature(std::string_view text) {
    std::size_t start = 0;
    int angles = 0, rounds = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (angles == 0 && c == '(') return text.substr(start, at - start);
        if (angles == 0 && c == ' ') start = at + 1;
        rounds += (c == '(') - (c == ')');
        if (rounds == 0) angles += (c == '<') - (c == '>');
    }
    return contains(text, "<") || text.starts_with("void ") ? text.substr(start) : text;
}

}  // namespace

KernelSymbol parseKernelSymbol(std::string_view text) {
    for (const std::string_view suffix : {" [clone .kd]", ".kd"}) {
        if (text.size() > suffix.size() && text.ends_with(suffix))
            text.remove_suffix(suffix.size());
    }
    if (auto symbol = parseMangledSymbol(text)) return std::move(*symbol);

    // As GNU's demangler writes it, and as NVIDIA's does.
    const std::string plain =
        withoutPart(withoutPart(text, "(anonymous namespace)::"), "<unnamed>::");
    const std::string_view function = withoutSignature(plain);
    const std::string_view qualified = function.substr(0, function.find('<'));
    const std::size_t colons = qualified.rfind("::");
    const std::size_t nameStart = colons == std::string_view::npos ? 0 : colons + 2;
    if (nameStart == qualified.size()) return {.name = std::string(text)};
    return {std::string(qualified.substr(0, nameStart)), std::string(qualified.substr(nameStart)),
            demangledArguments(function.substr(qualified.size()))};
}

}  // namespace roofwalk
