#include "analysis/triton/kernel_work.h"

#include <algorithm>
#include <random>
#include <set>

#include <fmt/format.h>

#include "tests/support/catch.h"
#include "tests/support/inductor_text.h"

namespace roofwalk::test {
namespace {

std::variant<KernelWork, Unworkable> workOfBody(std::string_view body,
                                                const KernelNumbers& numbers = {}) {
    const std::string code = inductorKernel("triton_poi_fused_0", body);
    const std::optional<ParsedKernel> kernel = parseKernel(code);
    REQUIRE(kernel);
    return workOf(*kernel, numbers);
}

BufferUse bufferIn(std::string_view body, std::string_view name) {
    const auto work = workOfBody(body);
    REQUIRE(std::holds_alternative<KernelWork>(work));
    const std::vector<BufferUse>& buffers = std::get<KernelWork>(work).buffers;
    const auto found = std::ranges::find(buffers, name, &BufferUse::name);
    return found == buffers.end() ? BufferUse() : *found;
}

double elementsRead(std::int64_t points, std::string_view loads) {
    return bufferIn(pointwiseOver(points) + std::string(loads) +
                        "\ntl.store(out_ptr0 + (xindex), 0, xmask)",
                    "in_ptr0")
        .read;
}

}  // namespace

TEST_CASE("loads of parts of one slice count its elements once", "[triton]") {
    // Rotary embedding on the queries, the first 64 of each row of 192.
    CHECK(elementsRead(10 * 64, R"(
x0 = xindex % 64
x1 = xindex // 64
tmp0 = x0 < 32
tmp1 = x0 >= 32
tmp2 = tl.load(in_ptr0 + (32 + 192*x1 + (x0)), tmp0 & xmask, other=0.0)
tmp3 = tl.load(in_ptr0 + (192*x1 + ((-32) + x0)), tmp1 & xmask, other=0.0)
tmp4 = tl.load(in_ptr0 + (x0 + 192*x1), xmask))") == 10 * 64);
}

TEST_CASE("repeated heads and sliding windows read each element once", "[triton]") {
    CHECK(elementsRead(8 * 16,
                       "x0 = xindex % 16\nx1 = xindex // 16\ntmp0 = tl.load(in_ptr0 + (x0 + 16*(x1 "
                       "// 4)), xmask)") == 2 * 16);
    // 10 windows of 5, each starting 2 after the last.
    CHECK(elementsRead(
              10 * 5,
              "x0 = xindex % 5\nx1 = xindex // 5\ntmp0 = tl.load(in_ptr0 + (x0 + 2*x1), xmask)") ==
          23);
    CHECK(elementsRead(64, "tmp0 = tl.load(in_ptr0 + (0))") == 1);
}

TEST_CASE("a gather reads a row for each index, but no more than its table", "[triton]") {
    const auto gathered = [](int table) {
        return bufferIn(pointwiseOver(32 * 8) + fmt::format(R"(
x0 = xindex % 8
x1 = xindex // 8
tmp0 = tl.load(in_ptr1 + (x1), xmask)
tmp1 = tl.where(tmp0 < 0, tmp0 + {0}, tmp0)
tl.device_assert(((0 <= tmp1) & (tmp1 < {0})) | ~(xmask), "index out of bounds: 0 <= tmp1 < {0}")
tmp2 = tl.load(in_ptr0 + (x0 + 8*tmp1), xmask))",
                                                            table),
                        "in_ptr0");
    };
    CHECK(gathered(5000).read == 32 * 8);
    CHECK(gathered(3).read == 3 * 8);
    CHECK(gathered(3).lanes.isIndirect);
    CHECK(gathered(3).lanes.stride == 1);
}

TEST_CASE("any view of a tensor, under a mask, reads what counting by hand gives", "[triton]") {
    std::mt19937 random(19);
    const auto upTo = [&](int most) { return static_cast<int>(random() % most) + 1; };
    for (int round = 0; round < 200; ++round) {
        const std::array size{upTo(6), upTo(6), upTo(6)};
        // The axes in some order, each sliced from a longer one, with a step, or broadcast.
        std::array order{0, 1, 2}, stride{0, 0, 0};
        std::ranges::shuffle(order, random);
        int extent = 1;
        for (const int axis : order) {
            const int step = upTo(3) - 1;
            stride[axis] = extent * step;
            extent *= size[axis] * step + upTo(2);
        }
        const int masked = upTo(3) - 1, from = upTo(size[masked]) - 1;
        std::set<int> touched;
        for (int point = 0; point < size[0] * size[1] * size[2]; ++point) {
            const std::array x{point % size[0], point / size[0] % size[1],
                               point / size[0] / size[1]};
            if (x[masked] >= from)
                touched.insert(x[0] * stride[0] + x[1] * stride[1] + x[2] * stride[2]);
        }
        const std::string loads = fmt::format(
            "x0 = xindex % {0}\nx1 = (xindex // {0}) % {1}\nx2 = xindex // {2}\ntmp0 = x{3} >= "
            "{4}\n"
            "tmp1 = tl.load(in_ptr0 + ({5}*x0 + {6}*x1 + {7}*x2), tmp0 & xmask)",
            size[0], size[1], size[0] * size[1], masked, from, stride[0], stride[1], stride[2]);
        INFO(loads);
        CHECK(elementsRead(std::int64_t{size[0]} * size[1] * size[2], loads) ==
              static_cast<double>(touched.size()));
    }
}

TEST_CASE("what cannot be told is not guessed", "[triton]") {
    const auto reasonFor = [](const std::string& body, const KernelNumbers& numbers = {}) {
        const auto work = workOfBody(body, numbers);
        return std::holds_alternative<Unworkable>(work) ? std::optional(std::get<Unworkable>(work))
                                                        : std::nullopt;
    };
    const std::string copy = "\ntl.store(out_ptr0 + (xindex), 0, None)";
    CHECK(reasonFor("xindex = tl.arange(0, XBLOCK)" + copy) == Unworkable::SizesUnknown);
    CHECK(reasonFor("xindex = tl.arange(0, XBLOCK)" + copy, {{"xnumel", 8}}) == std::nullopt);
    CHECK(reasonFor(pointwiseOver(16) + copy, {{"xnumel", 8}}) == Unworkable::SizesDiffer);
    CHECK(reasonFor(pointwiseOver(16) + "tmp0 = tl.load(tl.make_block_ptr(in_ptr0, [16]))" +
                    copy) == Unworkable::OtherForm);
    CHECK(reasonFor(pointwiseOver(16) + "tmp0 = tl.load(in_ptr0 + tl.program_id(0))" + copy) ==
          Unworkable::OtherForm);
}

TEST_CASE("source that is cut, garbled or deeply nested is refused or read", "[triton]") {
    const std::string code = inductorKernel("triton_poi_fused_0", pointwiseOver(64) + R"(
x0 = (xindex // 4) % 8
tmp0 = tl.load(in_ptr0 + (2*x0), (x0 < 3) & xmask, eviction_policy='evict_last').to(tl.float32)
tl.store(out_ptr0 + (xindex), tmp0, xmask))");
    std::mt19937 random(7);
    int read = 0;
    for (int round = 0; round < 500; ++round) {
        std::string garbled = code.substr(0, code.size() - random() % 40);
        garbled[garbled.size() - 1 - random() % 300] = "()[]:,='\"\n 0-*/.#x"[random() % 18];
        if (const auto kernel = parseKernel(garbled))
            read += std::holds_alternative<KernelWork>(workOf(*kernel, {}));
    }
    CHECK(read > 0);
    CHECK(read < 500);
    CHECK(!parseKernel(inductorKernel("k", "x = " + std::string(100'000, '('))));
}

}  // namespace roofwalk::test
