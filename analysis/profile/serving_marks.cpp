#include "analysis/profile/serving_marks.h"

#include <algorithm>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Nine digits are more than any batch has, and two such counts still add up.
constexpr std::size_t kMostCountDigits = 9;
constexpr std::size_t kMostSumDigits = 15;

// Takes the count that follows the first `label` off the front of `text`.
std::optional<std::int64_t> takeCountAfter(std::string_view& text, std::string_view label,
                                           std::size_t mostDigits = kMostCountDigits) {
    const std::size_t at = text.find(label);
    if (at == text.npos) return std::nullopt;
    text.remove_prefix(at + label.size());
    const std::string_view digits(text.begin(), std::ranges::find_if_not(text, isDigit));
    text.remove_prefix(digits.size());
    return digits.size() <= mostDigits ? parseInteger(digits) : std::nullopt;
}

using MarkedSum = std::optional<std::int64_t>;

// Nothing unless some requests could have these sums.
std::optional<RequestSums> requestSums(MarkedSum queries, MarkedSum keys, MarkedSum squares,
                                       MarkedSum products) {
    if (!queries || !keys || !squares || !products) return std::nullopt;
    if (*keys < *queries || *squares < *queries || *products < std::max(*squares, *keys))
        return std::nullopt;
    return RequestSums{static_cast<double>(*queries), static_cast<double>(*keys),
                       static_cast<double>(*squares), static_cast<double>(*products)};
}

// "_context_2(sq12sk20sqsq80sqsk120)"
std::optional<RequestSums> vllmSums(std::string_view text, std::string_view part) {
    if (!takeCountAfter(text, part)) return std::nullopt;
    text = text.substr(0, text.find(')'));
    const auto next = [&](std::string_view label) {
        return takeCountAfter(text, label, kMostSumDigits);
    };
    const MarkedSum queries = next("(sq"), keys = next("sk"), squares = next("sqsq");
    return requestSums(queries, keys, squares, next("sqsk"));
}

// " c_sq=12 c_sqsq=80 c_sqsk=120 c_sk=20", in any order. Some releases leave out the first, when
// the batch is of one kind and so has only these `tokens`.
std::optional<RequestSums> sglangSums(std::string_view text, const std::string& part,
                                      MarkedSum tokens) {
    if (!contains(text, part)) return RequestSums{};
    const auto sum = [&](const char* name) {
        std::string_view rest = text;
        return takeCountAfter(rest, part + name, kMostSumDigits);
    };
    const MarkedSum queries = sum("sq=");
    return requestSums(queries ? queries : tokens, sum("sk="), sum("sqsq="), sum("sqsk="));
}

std::optional<StepLoad> stepLoadOf(std::optional<RequestSums> prefill,
                                   std::optional<RequestSums> decode) {
    if (!prefill || !decode || prefill->queries + decode->queries == 0) return std::nullopt;
    return StepLoad{*prefill, *decode};
}

// "execute_context_1(2048)_generation_8(8)" gives requests and tokens of prefill and decode. The
// detailed form is "execute_2056_context_1(sq2048sk…)_generation_8(sq8sk…)".
std::optional<ServingMark> parseVllmMark(std::string_view text) {
    const bool isDetailed = contains(text, "(sq");
    const auto load = stepLoadOf(vllmSums(text, "_context_"), vllmSums(text, "_generation_"));
    const std::string_view beforeTokens = isDetailed ? "(sq" : "(";
    const auto prefills = takeCountAfter(text, "_context_");
    const auto prefillTokens = takeCountAfter(text, beforeTokens);
    const auto decodes = takeCountAfter(text, "_generation_");
    const auto decodeTokens = takeCountAfter(text, beforeTokens);
    if (!prefills || !prefillTokens || !decodes || !decodeTokens) return std::nullopt;
    const BatchKind kind = *prefills == 0  ? BatchKind::Decode
                           : *decodes == 0 ? BatchKind::Prefill
                                           : BatchKind::Mixed;
    return ServingMark{
        {kind, *prefillTokens + *decodeTokens, *prefills + *decodes}, isDetailed ? 2 : 1, load};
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
    std::string_view rest = text;
    batch.requests = takeCountAfter(rest, " bs=");
    batch.tokens = takeCountAfter(rest, " toks=");
    if (isPlainDecode && !batch.tokens) batch.tokens = batch.requests;
    const MarkedSum ofOneKind = batch.kind == BatchKind::Mixed ? std::nullopt : batch.tokens;
    const auto load =
        stepLoadOf(sglangSums(text, " c_", ofOneKind), sglangSums(text, " g_", ofOneKind));
    return ServingMark{batch, load ? 2 : 0, load};
}

}  // namespace

std::optional<ServingMark> parseServingMark(std::string_view annotation) {
    if (annotation.starts_with("execute_")) return parseVllmMark(annotation);
    if (annotation.starts_with("step[")) return parseSglangMark(annotation);
    return std::nullopt;
}

ServingPasses::ServingPasses(const Trace& trace) {
    std::vector<Pass> marks;
    for (const Thread& thread : trace.threads) {
        const Annotations& annotations = thread.annotations;
        for (std::size_t row = 0; row < annotations.size(); ++row) {
            if (const auto mark = parseServingMark(trace.strings[annotations.name[row]]))
                marks.push_back(
                    {{thread.process, annotations.start[row]}, annotations.end[row], *mark});
        }
    }
    std::ranges::stable_sort(marks, {}, &Pass::processAndStart);
    for (const Pass& pass : marks) {
        Pass* last = m_passes.empty() ? nullptr : &m_passes.back();
        if (!last || pass.processAndStart >= std::pair(last->processAndStart.first, last->end)) {
            m_passes.push_back(pass);
        } else if (pass.mark.detail > last->mark.detail) {
            *last = pass;
        }
    }
}

const ServingMark* ServingPasses::around(const Thread& thread, std::size_t call) const {
    const Nanos time = thread.runtime.start[call];
    const auto later = std::ranges::upper_bound(m_passes, std::pair(thread.process, time), {},
                                                &Pass::processAndStart);
    if (later == m_passes.begin()) return nullptr;
    const Pass& pass = *(later - 1);
    return pass.processAndStart.first == thread.process && time < pass.end ? &pass.mark : nullptr;
}

}  // namespace roofwalk
