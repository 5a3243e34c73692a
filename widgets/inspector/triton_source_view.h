#pragma once

#include <QPlainTextEdit>

#include "analysis/triton/triton_source.h"
#include "model/document.h"
#include "widgets/common/text_block.h"

namespace roofwalk {

// The source of a Triton kernel. It is looked for in the background, as a cache can be large.
class TritonSourceView : public QWidget {
public:
    explicit TritonSourceView(Document& document);

    // Returns whether the group is a Triton kernel, and so has anything to show. Null is none.
    bool showGroup(const GroupStats* stats);

private:
    void lookFor();
    RichText chooseFolderLink(std::string_view text);
    void showSource(const TritonSource& source);
    void showAbsence(const std::string& why);

    Document& m_document;
    TritonSourceQuery m_query;
    SourcePlaces m_places;
    std::shared_ptr<const SourceReading> m_reading;
    JobRunner m_search;
    QPlainTextEdit* m_code = new QPlainTextEdit;
    TextBlock* m_note = new TextBlock("Triton source's place");
};

}  // namespace roofwalk
