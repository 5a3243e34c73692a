#include "analysis/profile/call_site.h"

#include "analysis/breakdown/group_details.h"
#include "tests/support/catch.h"
#include "tests/support/trace_builder.h"

namespace roofwalk::test {

TEST_CASE("each of many nested modules is a call site, with its whole path", "[sites]") {
    TraceBuilder trace;
    trace.nestedModules("Block", 300, [&] { trace.op("aten::mm", {}, {{"gemm", 1us}}); });
    const Breakdown breakdown = breakDown(trace.profile());
    CHECK(callSitesOf(breakdown, breakdown.groups[0].paths).size() == 300);
    const Profile& profile = *breakdown.profile;
    CHECK(profile.callSite(profile.calls.back().path).modules.classes() ==
          std::vector<std::string>(300, "Block"));
}

TEST_CASE("module paths of any depth are equal only if all their classes are", "[sites]") {
    const auto pathUnder = [](std::string_view outermost) {
        ModulePath path = ModulePath().with(outermost);
        for (int depth = 0; depth < 50'000; ++depth) path = path.with("Block");
        return path;
    };
    const ModulePath path = pathUnder("Encoder");
    CHECK(path == pathUnder("Encoder"));
    CHECK(path != pathUnder("Decoder"));
    CHECK(path != path.outer());
}

}  // namespace roofwalk::test
