#include "tests/support/gzip.h"

#include <memory>
#include <stdexcept>
#include <vector>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

namespace roofwalk::test {

std::string gzipped(std::string_view text) {
    std::string input(text);
    std::string packed(text.size() + text.size() / 8 + 1024, '\0');
    std::vector<std::uint8_t> scratch(ISAL_DEF_LVL2_DEFAULT);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->level = 2;
    stream->level_buf = scratch.data();
    stream->level_buf_size = static_cast<std::uint32_t>(scratch.size());
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = reinterpret_cast<std::uint8_t*>(input.data());
    stream->avail_in = static_cast<std::uint32_t>(input.size());
    stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
    stream->avail_out = static_cast<std::uint32_t>(packed.size());
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("gzip failed");
    packed.resize(stream->total_out);
    return packed;
}

std::string zstdPacked(std::string_view text) {
    const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                          ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(
        ZSTD_compress2(context.get(), packed.data(), packed.size(), text.data(), text.size()));
    return packed;
}

}  // namespace roofwalk::test
