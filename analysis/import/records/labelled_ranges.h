#pragma once

#include <deque>

#include "analysis/import/records/record_writer.h"

namespace roofwalk {

// NVTX and ROCTx ranges. Those that PyTorch's emit_nvtx() makes become ops, and the rest
// annotations. They are gathered apart from the trace, so that a thread of their own can read them.
class LabelledRanges {
public:
    enum class Maker : std::uint8_t { Program, Library };  // a library's are never ops

    // With no `end`, the range was still open when the recording stopped.
    void add(ThreadKey thread, std::string_view label, std::int64_t start, std::int64_t end,
             Maker maker);
    // Call it after all else has been written.
    void moveTo(RecordWriter& writer, const Job& job);

private:
    // What ranges with like labels have in common. Its texts are m_texts'.
    struct Form {
        ThreadKey thread;
        StringId name{};
        StringId sizes{};
        bool isOp = false;
        bool isBackward = false;
    };
    struct Range {
        std::int64_t start = 0;
        std::int64_t end = 0;
        std::int64_t sequence = kNoNumber;
        std::uint32_t form = 0;
    };

    StringPool m_texts;
    std::vector<Form> m_forms;
    Memo<6, std::uint32_t> m_formOfLabel;
    std::deque<Range> m_ranges;  // gives its memory back as the trace takes it
    std::int64_t m_latest = kAbsent;
};

}  // namespace roofwalk
