#include "analysis/findings/patterns/matcher.h"

#include "tests/support/catch.h"
#include "tests/support/queries.h"

namespace roofwalk::test {
namespace {

void addOpsNamed(TraceBuilder& trace, std::initializer_list<std::string> ops) {
    for (const std::string& op : ops) trace.op("aten::" + op, {}, {{"kernel_of_op", 10us}});
}

// The calls of each occurrence, counted from 0: "012 45".
std::string placesOf(const TraceBuilder& trace, const std::vector<pattern::Form>& forms,
                     const Finding& outranking = {}) {
    const Breakdown breakdown = breakDown(trace.profile());
    const OpSequence ops(breakdown);
    const FindingRule rule;
    std::string places;
    const RunFacts facts;
    for (const Occurrence& found :
         occurrencesOf({rule, breakdown, *breakdown.profile, ops, facts, {&outranking}}, forms)) {
        if (!places.empty()) places += ' ';
        for (const CallId call : found.calls) places += std::to_string(indexOf(call));
    }
    return places;
}

}  // namespace

TEST_CASE("an op has the traits of its name, its in-place twin and the globs it fits", "[ops]") {
    CHECK(traitsOf("aten::mul").has(Trait::Multiply));
    CHECK(traitsOf("aten::mul_").has(Trait::Multiply | Trait::Add));
    CHECK_FALSE(traitsOf("aten::mul").has(Trait::Add));
    CHECK(traitsOf("acme::mul").empty());
    const Traits fused = traitsOf("ScaledMaskedSoftmaxBackward");
    CHECK((fused.has(Trait::Softmax) && fused.has(Trait::Backward)));
}

TEST_CASE("a pattern's parts are required, optional or repeated", "[findings]") {
    using namespace pattern;
    TraceBuilder trace;
    addOpsNamed(trace, {"amax", "sub", "exp", "add", "add", "div", "sub", "exp", "div", "exp"});
    const Form form{.before = maybe(Trait::Max) + one(Trait::Subtract),
                    .anchor = {Trait::Exp},
                    .after = many(Trait::Add) + one(Trait::Divide)};
    CHECK(placesOf(trace, {form}) == "012345 678");
}

TEST_CASE("occurrences share no call, thread or outranking finding", "[findings]") {
    using namespace pattern;
    const Form form{one(Trait::Multiply), {Trait::Activation}, one(Trait::Multiply)};
    TraceBuilder trace;
    addOpsNamed(trace, {"mul", "silu", "mul", "silu", "mul"});
    CHECK(placesOf(trace, {form}) == "012");
    CHECK(placesOf(trace, {form}, {.events = {EventId{0}}}) == "234");

    TraceBuilder split;
    addOpsNamed(split, {"mul", "silu"});
    split.useThread(2);
    addOpsNamed(split, {"mul"});
    CHECK(placesOf(split, {form}).empty());
}

TEST_CASE("a distant part is found past the ops that may lie between", "[findings]") {
    using namespace pattern;
    const auto within = [](std::ptrdiff_t reach, std::initializer_list<std::string> ops) {
        const Between between{
            .reach = reach,
            .joins = [](const Candidate& next) { return next.op.is(Trait::Dropout | Trait::Mask); },
            .isPassed = [](const Candidate& next) { return next.op.is(Trait::Copy); }};
        TraceBuilder trace;
        addOpsNamed(trace, ops);
        const Part sums{.anyOf = Trait::Sum, .most = 2, .between = between};
        return placesOf(trace, {{.anchor = {Trait::Exp}, .after = {sums}}});
    };
    CHECK(within(4, {"exp", "masked_fill_", "copy_", "sum", "native_dropout"}) == "013");
    CHECK(within(2, {"exp", "masked_fill_", "copy_", "sum"}).empty());
    CHECK(within(4, {"exp", "neg", "sum"}).empty());
}

TEST_CASE("each rule has its own name, and runs before those that it outranks", "[findings]") {
    const std::vector<const FindingRule*>& rules = findingRules();
    for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
        CHECK(ruleNamed((*rule)->name) == *rule);
        for (const FindingRule* general : (*rule)->outranks)
            CHECK(std::find(rule, rules.end(), general) != rules.end());
    }
    CHECK_THROWS(findingOf(TraceBuilder{}, "slow-gem"));
}

}  // namespace roofwalk::test
