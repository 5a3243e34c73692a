#pragma once

#include <string_view>

#include "analysis/base/job.h"
#include "analysis/trace/trace.h"

// A Python stack is mostly frames that do little but call the next. Pictures draw one frame for
// each chain of them, as wide as that frame itself is, and leave the rest out.
namespace roofwalk {

// A chain goes on while a frame fills this much of the chain's outermost.
constexpr double kChainShare = 0.9;

enum class FrameSort : std::uint8_t {
    Plumbing,  // of the framework or a numerical library
    Own,
    Module,  // stands for its `forward` and the plumbing around that
    Other,   // no Python frame, so it is always drawn
};
FrameSort sortOfFrame(std::string_view frame);

// It is drawn as its module, else as the frame of the user's that is nearest to the work.
class WrapperChain {
public:
    struct Frame {
        std::uint32_t row = 0;
        FrameSort sort = FrameSort::Other;
        Nanos time{};
    };

    // Frames come from the outside in, unless `isBottomUp`.
    explicit WrapperChain(Frame first, bool isBottomUp = false)
        : m_shown(first), m_whole(first.time), m_isBottomUp(isBottomUp) {}

    // Adds a child of the last frame, if it belongs. Offer no leaf, which wraps nothing.
    bool take(Frame next);

    std::uint32_t shown() const { return m_shown.row; }
    std::uint32_t hiddenCount() const { return m_hiddenCount; }

private:
    Frame m_shown;
    Nanos m_whole;
    std::uint32_t m_hiddenCount = 0;
    bool m_isBottomUp;
    bool m_hasForward = false;
};

// Of one thread's frames, by row.
struct FoldedFrames {
    std::vector<bool> isHidden;
    std::vector<std::uint16_t> standsFor;  // how many hidden ones; it saturates
};
FoldedFrames foldWrappers(const Spans& frames, const Table<StringId, FrameSort>& sorts,
                          const Job& job = {});

}  // namespace roofwalk
