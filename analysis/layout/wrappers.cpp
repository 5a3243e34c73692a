#include "analysis/layout/wrappers.h"

#include "analysis/profile/stacks.h"

namespace roofwalk {

FrameSort sortOfFrame(std::string_view frame) {
    if (isModuleFrame(frame)) return FrameSort::Module;
    return isFrameworkFrame(frame) || isLibraryFrame(frame) ? FrameSort::Plumbing : FrameSort::Own;
}

bool WrapperChain::take(Frame next) {
    if (m_shown.sort == FrameSort::Other || next.sort > FrameSort::Own) return false;
    if (share(next.time, m_whole) < kChainShare) return false;
    if (m_shown.sort == FrameSort::Module && next.sort == FrameSort::Own) {
        // Bottom up, what follows a module is its caller.
        if (m_hasForward || m_isBottomUp) return false;
        m_hasForward = true;
    }
    if (next.sort > m_shown.sort || (next.sort == m_shown.sort && !m_isBottomUp)) m_shown = next;
    ++m_hiddenCount;
    return true;
}

FoldedFrames foldWrappers(const Spans& frames, const Table<StringId, FrameSort>& sorts,
                          const Job& job) {
    constexpr std::uint32_t kRowsPerCheck = 1 << 16;
    struct OpenFrame {
        Nanos end;
        WrapperChain chain;  // down to this frame
    };
    FoldedFrames folded{std::vector<bool>(frames.size()),
                        std::vector<std::uint16_t>(frames.size())};
    std::vector<OpenFrame> open;
    for (std::uint32_t row = 0; row < frames.size(); ++row) {
        if (row % kRowsPerCheck == 0) job.checkStop();
        const TimeRange range = frames.range(row);
        while (!open.empty() && open.back().end < range.end) open.pop_back();
        const bool isLeaf = row + 1 == frames.size() || frames.start[row + 1] >= range.end;
        if (isLeaf) continue;
        const WrapperChain::Frame frame{row, sorts[frames.name[row]], range.duration()};
        WrapperChain chain = open.empty() ? WrapperChain(frame) : open.back().chain;
        if (const std::uint32_t before = chain.shown(); !open.empty() && chain.take(frame)) {
            folded.isHidden[chain.shown() == row ? before : row] = true;
            folded.standsFor[chain.shown()] = static_cast<std::uint16_t>(
                std::min<std::uint32_t>(chain.hiddenCount(), UINT16_MAX));
        } else {
            chain = WrapperChain(frame);
        }
        open.push_back({range.end, chain});
    }
    return folded;
}

}  // namespace roofwalk
