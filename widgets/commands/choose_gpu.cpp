#include "widgets/commands/choose_gpu.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/hardware/gpu_table.h"
#include "model/qt_text.h"
#include "widgets/commands/files.h"
#include "widgets/common/form_dialog.h"

namespace roofwalk {
namespace {

constexpr std::array kTypedMaths{Math::Matrix16,   Math::MatrixTf32, Math::MatrixFp8,
                                 Math::MatrixFp4,  Math::MatrixInt8, Math::MatrixFp32,
                                 Math::MatrixFp64, Math::VectorFp32, Math::VectorFp64};

class PeaksDialog : public FormDialog {
public:
    PeaksDialog(QWidget* parent, Document& document)
        : FormDialog(parent, "GPU peaks", "Use these peaks",
                     "Dense data-sheet rates, without sparsity. Leave blank what the GPU lacks.") {
        auto* table = new QComboBox;
        table->setPlaceholderText("A GPU in the table");
        for (const GpuSpec& gpu : gpuTable()) table->addItem(qt(gpu.name));
        table->setCurrentIndex(-1);
        connect(table, &QComboBox::activated, this, [this](int row) { fill(gpuTable()[row]); });
        addField("Start from", table);
        addField("Name", m_name);
        m_bandwidth = addRate("Memory bandwidth", "GB/s");
        for (const Math math : kTypedMaths) m_peaks[math] = addRate(qt(mathLabel(math)), "TFLOP/s");
        addButton("Load…", [this] { showMistake(load()); });
        addButton("Save…", [this, &document] {
            showMistake(read());
            if (read().isEmpty()) saveFileAs(this, document, "gpu.json", gpuFileText(m_gpu));
        });
        const DetectedGpu& detected = document.profile().gpu;
        fill(document.breakdown().gpu.value_or(
            GpuSpec{.name = detected.name, .vendor = detected.vendor}));
    }

    const GpuSpec& gpu() const { return m_gpu; }

    // Takes the fields into gpu(), and returns what is wrong with them.
    QString read() {
        m_gpu.name =
            m_name->text().trimmed().isEmpty() ? "My GPU" : m_name->text().trimmed().toStdString();
        const std::optional<double> bandwidth = rateIn(m_bandwidth, kGiga);
        if (!bandwidth) return "Memory bandwidth must be a number above 0, such as 3350.";
        m_gpu.bandwidth = *bandwidth;
        for (const auto& [math, field] : m_peaks) {
            const std::optional<double> peak = rateIn(field, kTera);
            if (!peak && !field->text().trimmed().isEmpty()) {
                return "The " + field->accessibleName() +
                       " peak must be a number above 0, such as 989.4, or blank.";
            }
            if (field->isModified())
                m_gpu.measured.erase(math);  // it was measured on other hardware
            m_gpu.peaks.erase(math);
            if (peak) m_gpu.peaks[math] = *peak;
        }
        return m_gpu.peaks.empty() ? "Give at least one peak in TFLOP/s." : "";
    }

private:
    static std::optional<double> rateIn(const QLineEdit* field, double unit) {
        constexpr double kMost = 1e9;
        const std::optional<double> number = parseReal(field->text().trimmed().toStdString());
        return number && *number >= 1 / kMost && *number <= kMost ? std::optional(*number * unit)
                                                                  : std::nullopt;
    }

    QLineEdit* addRate(const QString& label, const QString& unit) {
        auto* field = new QLineEdit;
        field->setAlignment(Qt::AlignRight);
        QLabel* unitLabel = mutedLabel(unit);
        unitLabel->setFixedWidth(em(4));
        addField(label, field, unitLabel);
        return field;
    }

    void fill(const GpuSpec& gpu) {
        m_gpu = gpu;
        m_name->setText(qt(gpu.name));
        m_bandwidth->setText(gpu.bandwidth > 0 ? QString::number(gpu.bandwidth / kGiga) : "");
        for (const auto& [math, field] : m_peaks) {
            field->setText(gpu.peaks.contains(math) ? QString::number(gpu.peaks.at(math) / kTera)
                                                    : "");
        }
    }

    QString load() {
        const std::filesystem::path path =
            toPath(QFileDialog::getOpenFileName(this, "Load a GPU file", {}, "GPU files (*.json)"));
        try {
            if (!path.empty()) fill(readGpuFile(path));
        } catch (const Error& error) {
            return error.what();
        }
        return {};
    }

    GpuSpec m_gpu;
    QLineEdit* m_name = new QLineEdit;
    QLineEdit* m_bandwidth;
    std::map<Math, QLineEdit*> m_peaks;
};

}  // namespace

void fillGpuMenu(QMenu* menu, QWidget* parent, Document& document) {
    const std::optional<GpuSpec>& detected = document.profile().gpu.spec;
    const std::optional<GpuSpec>& chosen = document.query().gpu;
    addMenuChoice(menu, "As detected: " + (detected ? qt(detected->name) : "unknown"), !chosen,
                  [&document] { document.setGpu({}); });
    menu->addSeparator();
    std::map<Vendor, QMenu*> vendors;
    for (const GpuSpec& gpu : gpuTable()) {
        QMenu*& list = vendors[gpu.vendor];
        if (!list)
            list = menu->addMenu(gpu.vendor == Vendor::Nvidia ? "NVIDIA"
                                 : gpu.vendor == Vendor::Amd  ? "AMD"
                                                              : "Others");
        addMenuChoice(list, qt(gpu.name), chosen && chosen->name == gpu.name,
                      [&document, &gpu] { document.setGpu(gpu); });
    }
    menu->addSeparator();
    addMenuAction(menu, "Type peaks or load a GPU file…",
                  [parent, &document] { askForPeaks(parent, document); });
}

void askForPeaks(QWidget* parent, Document& document) {
    PeaksDialog dialog(parent, document);
    if (dialog.ask([&] { return dialog.read(); })) document.setGpu(dialog.gpu());
}

}  // namespace roofwalk
