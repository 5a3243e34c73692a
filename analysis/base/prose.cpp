#include "analysis/base/prose.h"

#include "analysis/base/format.h"

namespace roofwalk {
namespace {

void appendPiece(Prose& sentence, Prose::Piece piece) {
    if (piece.text.empty()) return;
    Prose::Piece* last = sentence.empty() ? nullptr : &sentence.pieces.back();
    if (last && last->isCode == piece.isCode && last->isStrong == piece.isStrong &&
        last->link == piece.link) {
        last->text += piece.text;
    } else {
        sentence.pieces.push_back(std::move(piece));
    }
}

}  // namespace

Prose::Prose(std::string_view text) {
    appendPiece(*this, {std::string(text)});
}

std::string Prose::plain() const {
    std::string text;
    for (const Piece& piece : pieces) text += piece.text;
    return text;
}

Prose& Prose::operator+=(const Prose& more) {
    for (const Piece& piece : more.pieces) appendPiece(*this, piece);
    return *this;
}

Prose code(std::string_view text) {
    Prose span;
    appendPiece(span, {.text = std::string(text), .isCode = true});
    return span;
}

Prose strong(Prose inner) {
    for (Prose::Piece& piece : inner.pieces) piece.isStrong = true;
    return inner;
}

Prose linked(Prose inner, Link link) {
    for (Prose::Piece& piece : inner.pieces) piece.link = link;
    return inner;
}

Prose toProse(Nanos time) {
    return formatTime(time);
}

Prose toProse(std::int64_t count) {
    return formatCount(count);
}

Prose fillIn(std::string_view pattern, std::span<const Prose> values) {
    Prose sentence;
    bool inCode = false;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '`') {
            inCode = !inCode;
        } else if (pattern.substr(at, 2) == "{}" && !values.empty()) {
            for (Prose::Piece piece : values.front().pieces) {
                piece.isCode |= inCode;
                appendPiece(sentence, std::move(piece));
            }
            values = values.subspan(1);
            ++at;
        } else {
            appendPiece(sentence, {.text = std::string(1, pattern[at]), .isCode = inCode});
        }
    }
    return sentence;
}

Prose joinProse(const std::vector<Prose>& parts, std::string_view separator) {
    Prose joined;
    for (const Prose& part : parts) {
        if (!joined.empty() && !part.empty()) joined += separator;
        joined += part;
    }
    return joined;
}

Prose proseList(std::vector<Prose> items, std::size_t most) {
    if (items.size() > most) {
        items[most] = std::to_string(items.size() - most) + " more";
        items.resize(most + 1);
    }
    Prose list;
    for (std::size_t place = 0; place < items.size(); ++place) {
        if (place > 0) list += place + 1 == items.size() ? " and " : ", ";
        list += items[place];
    }
    return list;
}

Prose asSentence(Prose words) {
    if (words.empty()) return words;
    const Prose::Piece& last = words.pieces.back();
    if (last.isCode || !last.text.ends_with('.')) words += ".";
    return words;
}

}  // namespace roofwalk
