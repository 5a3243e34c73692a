#include "analysis/base/text.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/report/json/json_document.h"
#include "analysis/saved/saved_format.h"
#include "analysis/saved/saved_paths.h"

namespace roofwalk {
namespace {

// Without the members that say nothing, so that the file stays short.
OutputJson sparse(const OutputJson& object) {
    OutputJson kept = OutputJson::object();
    for (const auto& [key, value] : object.items()) {
        const bool isEmpty =
            value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
        if (!isEmpty && value != false) kept[key] = value;
    }
    return kept;
}

template <typename Item, typename Convert>
OutputJson savedList(const std::vector<Item>& items, Convert convert) {
    OutputJson list = OutputJson::array();
    for (const Item& item : items) list.push_back(convert(item));
    return list;
}

// As text: a time since 1970 has more digits than most readers of JSON keep.
OutputJson savedMoment(Nanos time) {
    return std::to_string(time.count());
}

OutputJson savedPath(const std::filesystem::path& path, const std::filesystem::path& file) {
    if (path.empty()) return {};
    const SavedPath saved = savedPathOf(path, file);
    return {{"relative", saved.relative.string()}, {"absolute", saved.absolute.string()}};
}

OutputJson savedSource(const Source& source, const std::filesystem::path& file) {
    return sparse({{"sample", source.path.empty()},
                   {"path", savedPath(source.path, file)},
                   {"rank", orNull(source.rank)},
                   {"rules", savedPath(source.rulesFile, file)},
                   {"capture", source.capture == kNoCapture ? OutputJson(kNoCapture)
                                                            : savedPath(source.capture, file)},
                   {"source_dir", savedPath(source.sourceDir, file)},
                   {"step_count", orNull(source.steps.count)},
                   {"step_by", source.steps.annotation}});
}

OutputJson savedWindow(const Window& window) {
    return sparse(
        {{"steps", orNull(window.steps,
                          [](StepRange steps) {
                              return OutputJson{{"first", steps.first}, {"last", steps.last}};
                          })},
         {"warm_only", window.warmOnly},
         {"range_ns", orNull(window.range,
                             [](TimeRange range) {
                                 return OutputJson{{"start", savedMoment(range.start)},
                                                   {"end", savedMoment(range.end)}};
                             })},
         {"device", orNull(window.device)}});
}

OutputJson savedFilter(const Filter& filter) {
    return sparse(
        {{"kind", kSavedFilterKinds[indexOf(filter.kind)]},
         {"text", filter.text},
         {"excludes", filter.excludes},
         {"run", filter.kind == FilterKind::Run ? OutputJson(filter.run + 1) : OutputJson()},
         {"label", filter.label}});
}

OutputJson savedGpu(const GpuSpec& gpu) {
    const GpuSpec* listed = findGpu(gpu.name);
    return listed && *listed == gpu ? OutputJson(gpu.name) : OutputJson::parse(gpuFileText(gpu));
}

OutputJson savedSelection(const SavedSelection& selection) {
    return sparse({{"title", selection.title},
                   {"finding", selection.work.finding},
                   {"ops", selection.work.ops},
                   {"parts", selection.work.parts},
                   {"subject", orNull(selection.subject, savedFilter)},
                   {"launch_ns", orNull(selection.launch, savedMoment)},
                   {"whole_call", selection.isWholeCall}});
}

OutputJson savedSupposition(const SavedSupposition& supposition) {
    return sparse({{"kind", kSavedSuppositionKinds[indexOf(supposition.kind)]},
                   {"title", supposition.subject},
                   {"finding", supposition.work.finding},
                   {"ops", supposition.work.ops},
                   {"parts", supposition.work.parts},
                   {"filters", savedList(supposition.filters, savedFilter)}});
}

OutputJson savedNote(const Note& note) {
    // A line to a line, for whoever reads the file or its changes.
    const std::vector<std::string_view> lines = split(note.text, '\n');
    return sparse({{"on", kSavedNoteSubjects[indexOf(note.on)]},
                   {"id", note.id},
                   {"dismissed", note.isDismissed},
                   {"text", lines.size() > 1 ? OutputJson(lines) : OutputJson(note.text)},
                   {"title", note.title},
                   {"category", note.category ? categoryKey(*note.category) : ""},
                   {"time_ns", note.time.count()},
                   {"scope", note.scope},
                   {"rank", orNull(note.rank)},
                   {"fingerprint", note.run},
                   {"ops", note.ops},
                   {"sites", note.sites}});
}

}  // namespace

std::string savedRunText(const SavedRun& run, const std::filesystem::path& file) {
    const std::optional<GpuSpec>& gpu = run.query.gpu;
    return jsonText(sparse(
        {{"format", kSavedRunFormat},
         {"roofwalk", kSavedRunMark},
         {"source", savedSource(run.source, file)},
         {"fingerprint", run.fingerprint},
         {"notes", savedList(run.notes, savedNote)},
         {"window", savedWindow(run.query.window)},
         {"filters", savedList(run.query.filters, savedFilter)},
         {"gpu", orNull(gpu, savedGpu)},
         {"gpu_file", savedPath(gpu ? gpu->file : "", file)},
         {"grouping", groupingKey(run.grouping)},
         {"view", run.view},
         {"selection", savedSelection(run.selection)},
         {"what_if", savedList(run.suppositions, savedSupposition)},
         {"baseline",
          orNull(run.baseline, [&](const Source& source) { return savedSource(source, file); })},
         {"baseline_is_after", run.isBaselineAfter}}));
}

}  // namespace roofwalk
