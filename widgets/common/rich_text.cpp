#include "widgets/common/rich_text.h"

#include <QRegularExpression>

#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

RichText& RichText::operator+=(const RichText& more) {
    runs.insert(runs.end(), more.runs.begin(), more.runs.end());
    return *this;
}

namespace rich {
namespace {

constexpr const char* kBullet = "•\u00A0\u00A0";

RichText oneRun(std::string_view plain, RichText::Run look = {}) {
    if (plain.empty()) return {};
    look.text = qt(plain).replace('\n', QChar::LineSeparator);
    return {{std::move(look)}};
}

RichText block(RichText inner, RichText::Block kind, int spaceAbove) {
    if (inner.empty()) return inner;
    inner.runs.front().starts = kind;
    inner.runs.front().spaceAbove = spaceAbove;
    return inner;
}

}  // namespace

RichText text(std::string_view plain) {
    static const QRegularExpression kSpaceBeforeUnit(R"((?<=\d) (?=[nµm]?s\b|[kMGTP]?(B|FLOP)\b))");
    RichText result = oneRun(plain);
    for (RichText::Run& run : result.runs) run.text.replace(kSpaceBeforeUnit, QString(QChar::Nbsp));
    return result;
}

RichText code(std::string_view plain) {
    return oneRun(plain, {.isCode = true});
}

RichText prose(const Prose& sentence) {
    RichText result;
    for (const Prose::Piece& piece : sentence.pieces) {
        const RichText run = piece.isCode ? code(piece.text) : text(piece.text);
        result += piece.isStrong ? strong(run) : run;
    }
    return result;
}

RichText muted(std::string_view plain) {
    return muted(text(plain));
}

RichText swatch(const QColor& color) {
    return oneRun("■\u00A0", {.color = color});
}

RichText strong(RichText inner) {
    for (RichText::Run& run : inner.runs) run.isStrong = true;
    return inner;
}

RichText large(RichText inner) {
    for (RichText::Run& run : inner.runs) run.isLarge = true;
    return strong(std::move(inner));
}

RichText colored(RichText inner, const QColor& color) {
    for (RichText::Run& run : inner.runs) {
        if (!run.color.isValid()) run.color = color;
    }
    return inner;
}

RichText muted(RichText inner) {
    return colored(std::move(inner), theme().muted);
}

RichText unbroken(RichText inner) {
    for (RichText::Run& run : inner.runs) run.text.replace(' ', QChar::Nbsp);
    return inner;
}

RichText dotted(const std::vector<RichText>& parts) {
    RichText result;
    for (const RichText& part : parts) {
        if (!result.empty() && !part.empty()) result += muted("\u00A0· ");
        result += part;
    }
    return result;
}

RichText paragraph(RichText inner, int spaceAbove) {
    return block(std::move(inner), RichText::Block::Paragraph, spaceAbove);
}

RichText bullets(const std::vector<RichText>& items) {
    RichText list;
    for (const RichText& item : items)
        list += block(muted(kBullet) + item, RichText::Block::Bullet, 4);
    return list;
}

// With a tab and not as a table, each cell of which Qt lays out three times.
RichText facts(const Facts& rows) {
    RichText list;
    for (const auto& [name, value] : rows) {
        if (value.empty()) continue;
        const bool fitsBeside =
            textWidth(uiFont(), qt(name)) + 3 < hangingIndent(RichText::Block::Fact);
        list += block(muted(name + (fitsBeside ? '\t' : '\n')) + value, RichText::Block::Fact, 3);
    }
    return list;
}

int hangingIndent(RichText::Block block) {
    if (block == RichText::Block::Bullet) return qRound(textWidth(uiFont(), kBullet));
    return block == RichText::Block::Fact ? em(7.2) : 0;
}

}  // namespace rich
}  // namespace roofwalk
