#include "analysis/profile/serving_marks.h"

#include <algorithm>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Takes the count that follows the first `label` off the front of `text`. Nine digits are more than
// any batch has, and two such counts still add up.
std::optional<std::int64_t> takeCountAfter(std::string_view& text, std::string_view label) {
    const std::size_t at = text.find(label);
    if (at == text.npos) return std::nullopt;
    text.remove_prefix(at + label.size());
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits.size() <= 9 ? parseInteger(digits) : std::nullopt;
}

// "execute_context_1(2048)_generation_8(8)" gives requests and tokens of prefill and decode. The
// detailed form is "execute_2056_context_1(sq2048sk…)_generation_8(sq8sk…)".
std::optional<ServingMark> parseVllmMark(std::string_view text) {
    const bool isDetailed = contains(text, "(sq");
    const std::string_view beforeTokens = isDetailed ? "(sq" : "(";
    const auto prefills = takeCountAfter(text, "_context_");
    const auto prefillTokens = takeCountAfter(text, beforeTokens);
    const auto decodes = takeCountAfter(text, "_generation_");
    const auto decodeTokens = takeCountAfter(text, beforeTokens);
    if (!prefills || !prefillTokens || !decodes || !decodeTokens) return std::nullopt;
    const BatchKind kind = *prefills == 0  ? BatchKind::Decode
                           : *decodes == 0 ? BatchKind::Prefill
                                           : BatchKind::Mixed;
    return ServingMark{{kind, *prefillTokens + *decodeTokens, *prefills + *decodes},
                       isDetailed ? 2 : 1};
}

// "step[DECODE bs=32]", "step[EXTEND bs=15 toks=15360]".
std::optional<ServingMark> parseSglangMark(std::string_view text) {
    // A draft model's passes belong to the step that verifies them.
    if (contains(text, "DRAFT")) return std::nullopt;
    const bool isPlainDecode = text.starts_with("step[DECODE");
    Batch batch;
    if (text.starts_with("step[MIXED")) {
        batch.kind = BatchKind::Mixed;
    } else if (containsAny(text, {"EXTEND", "PREFILL"})) {
        batch.kind = BatchKind::Prefill;
    } else if (!isPlainDecode && !contains(text, "VERIFY")) {
        return std::nullopt;
    }
    batch.requests = takeCountAfter(text, " bs=");
    batch.tokens = takeCountAfter(text, " toks=");
    if (isPlainDecode && !batch.tokens) batch.tokens = batch.requests;
    return ServingMark{batch};
}

}  // namespace

std::optional<ServingMark> parseServingMark(std::string_view annotation) {
    if (annotation.starts_with("execute_")) return parseVllmMark(annotation);
    if (annotation.starts_with("step[")) return parseSglangMark(annotation);
    return std::nullopt;
}

}  // namespace roofwalk
