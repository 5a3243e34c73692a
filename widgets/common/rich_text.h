#pragma once

#include <QTextBrowser>

#include "analysis/findings/finding.h"
#include "widgets/common/controls.h"

namespace roofwalk {

// Markup. Text becomes markup only through the functions that take a string_view, which escape it,
// so nothing in a trace can turn into a tag.
class Html {
public:
    Html() = default;
    static Html trusted(QString markup);

    bool empty() const { return m_markup.isEmpty(); }
    const QString& markup() const { return m_markup; }
    Html& operator+=(const Html& more);
    friend Html operator+(Html first, const Html& second) { return first += second; }

private:
    QString m_markup;
};

namespace html {

Html text(std::string_view plain);
Html code(std::string_view plain);
Html prose(const Prose& sentence);

Html strong(const Html& inner);
Html large(const Html& inner);
Html colored(const Html& inner, const QColor& color);
Html muted(const Html& inner);
Html muted(std::string_view plain);
Html swatch(const QColor& color);
Html dotted(const std::vector<Html>& parts);  // "a · b", leaving out empty parts

// Blocks. Each is empty if it would hold nothing.
Html paragraph(const Html& inner, int spaceAbove = 5);
Html bullets(const std::vector<Html>& items);
using Facts = std::vector<std::pair<std::string, Html>>;
Html facts(const Facts& rows);  // names and values in two columns

}  // namespace html

// Selectable rich text that wraps, and is exactly as tall as it needs to be.
class TextBlock : public QTextBrowser {
public:
    // `inset` pixels stay clear on each side.
    explicit TextBlock(const QString& name, int inset = 6);

    // A link for the next setContent(). No link leads anywhere but to its callback.
    Html link(const Html& inner, Callback run);
    void setContent(const Html& content);  // hides the block if there is none
    // For a click that neither follows a link nor selects text.
    void onClick(Callback run);

    QSize minimumSizeHint() const override { return {em(4), 0}; }
    QSize sizeHint() const override { return minimumSizeHint(); }

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::vector<Callback> m_links;
    std::vector<Callback> m_nextLinks;
    Callback m_onClick;
    QString m_markup;
};

}  // namespace roofwalk
