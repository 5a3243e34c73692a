#include "analysis/layout/lanes.h"

#include <random>

#include "tests/support/catch.h"

namespace roofwalk::test {
namespace {

using LaneRows = std::vector<std::vector<std::uint32_t>>;

struct PackedSpans {
    std::vector<Nanos> start;
    std::vector<Nanos> end;

    void add(std::int64_t from, std::int64_t to) {
        start.emplace_back(from);
        end.emplace_back(to);
    }
    std::vector<Lane> lanes() const {
        LanePacker packer({start, end});
        for (std::uint32_t row = 0; row < start.size(); ++row) packer.add(row);
        return packer.finish({});
    }
};

LaneRows rowsByLane(std::initializer_list<std::pair<int, int>> ranges) {
    PackedSpans spans;
    for (const auto& [from, to] : ranges) spans.add(from, to);
    LaneRows rows;
    for (const Lane& lane : spans.lanes())
        rows.emplace_back(lane.rows().begin(), lane.rows().end());
    return rows;
}

}  // namespace

TEST_CASE("nested spans lie as a call stack does", "[lanes]") {
    CHECK(rowsByLane({{0, 100}, {10, 40}, {20, 30}, {40, 90}, {100, 110}}) ==
          LaneRows{{0, 4}, {1, 3}, {2}});
}

TEST_CASE("spans that cross, coincide or have no length never cover one another", "[lanes]") {
    CHECK(rowsByLane({{0, 10}, {5, 15}, {12, 22}, {20, 30}}) == LaneRows{{0, 2}, {1, 3}});
    CHECK(rowsByLane({{0, 10}, {0, 10}}) == LaneRows{{0}, {1}});
    CHECK(rowsByLane({{5, 5}, {5, 5}, {6, 6}}) == LaneRows{{0, 2}, {1}});
}

TEST_CASE("a lane finds the span at a time, or one within reach", "[lanes]") {
    PackedSpans spans;
    spans.add(10, 20);
    spans.add(20, 30);
    spans.add(50, 50);
    const Lane lane = spans.lanes().front();
    CHECK(lane.rowAt(19ns) == 0U);
    CHECK(lane.rowAt(20ns) == 1U);
    CHECK_FALSE(lane.rowAt(5ns, 4ns));
    CHECK_FALSE(lane.rowAt(40ns, 9ns));
    CHECK(lane.rowAt(45ns, 30ns) == 2U);
}

TEST_CASE("marks hold every span once, and their number follows the pixels", "[lanes]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U));
    PackedSpans spans;
    std::int64_t now = 1'700'000'000'000'000'000;
    Nanos busy{};
    for (int row = 0; row < 20'000; ++row) {
        const auto length = static_cast<std::int64_t>(random() % (row % 500 == 0 ? 90'000 : 60));
        spans.add(now, now + length);
        busy += Nanos{length};
        now += length + 1 + static_cast<std::int64_t>(random() % 40);
    }
    const Lane lane = spans.lanes().front();
    const TimeRange all{spans.start.front(), spans.end.back()};
    for (const std::int64_t pixels : {1, 100, 2'000, 1'000'000}) {
        const Nanos pixel = all.duration() / pixels;
        const std::vector<Mark> marks = lane.marks(all, pixel);
        std::uint32_t next = 0;
        Nanos marked{};
        bool isSound = true;
        for (const Mark& mark : marks) {
            const std::uint32_t last = next + mark.count - 1;
            isSound = isSound && mark.range == TimeRange{spans.start[next], spans.end[last]} &&
                      mark.row >= next && mark.row <= last &&
                      (mark.count == 1 || mark.range.duration() < 2 * pixel);
            next = last + 1;
            marked += mark.busy;
        }
        CHECK(isSound);
        CHECK(next == 20'000);
        CHECK(marked == busy);
        CHECK(std::ssize(marks) <= 2 * pixels + 2);
    }
    const std::vector<Mark> few = lane.marks({spans.start[7'001], spans.end[7'003]}, 1ns);
    REQUIRE(few.size() == 3);
    CHECK(few.front().row == 7'001);
}

}  // namespace roofwalk::test
