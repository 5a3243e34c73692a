// simdjson used the plain way: one thread loads the whole file, finds each event's name, and keeps
// nothing.

#include <iostream>

#include <simdjson.h>

#include "analysis/import/stream/byte_source.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: bare_simdjson TRACE\n";
        return 2;
    }
    constexpr std::size_t kPiece = 1 << 20;
    roofwalk::ByteSource source{std::filesystem::path(argv[1])};
    std::string text;
    std::vector<char> piece(kPiece);
    text.reserve(source.progress().total + simdjson::SIMDJSON_PADDING);
    while (const std::size_t size = source.read(piece)) text.append(piece.data(), size);
    text.reserve(text.size() + simdjson::SIMDJSON_PADDING);

    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(text, text.capacity());
    std::size_t named = 0;
    for (simdjson::ondemand::object event : document["traceEvents"]) {
        named += event["name"].error() == simdjson::SUCCESS;
    }
    std::cout << named << " events\n";
}
