// Any bytes either open or are refused with an Error. Neither the chunk size nor the layouts that a
// parser knows change which, or how.

#include <cstdlib>

#include "analysis/base/error.h"
#include "analysis/findings/finding.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "tests/support/trace_text.h"

namespace {

using namespace roofwalk;

std::optional<Trace> tryReading(std::string_view bytes, std::size_t chunkBytes) {
    try {
        return readTraceBytes(bytes, {}, {.threads = 1, .chunkBytes = chunkBytes});
    } catch (const Error&) {
        return std::nullopt;
    }
}

// The second time, the parser knows every layout that it met the first time.
bool parsesAlikeTwice(std::string_view input) {
    const std::string_view events = input.substr(input.find('[') + 1);
    try {
        EventParser parser;
        const std::string first = test::parsedText(events, parser);
        return test::parsedText(events, parser) == first;
    } catch (const Unreadable&) {
        return true;
    }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    // The reader looks at the first 4 KiB as a whole, so push the input past them.
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const bool isGzip = input.starts_with("\x1F\x8B");
    const std::string bytes = std::string(isGzip ? 0 : 4096, ' ').append(input);

    std::optional<Trace> whole = tryReading(bytes, 1 << 14);
    // How much of a corrupt gzip stream comes out does depend on the chunk size.
    if (!isGzip) {
        const std::optional<Trace> pieces = tryReading(bytes, 200 + size % 400);
        if (whole.has_value() != pieces.has_value()) std::abort();
        if (whole && test::traceText(*whole) != test::traceText(*pieces)) std::abort();
    }
    if (!parsesAlikeTwice(input)) std::abort();
    if (whole)
        findingsOf(breakDown(std::make_shared<const Profile>(buildProfile(std::move(*whole)))));
    return 0;
}
