#include "analysis/profile/twin.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "analysis/base/context_match.h"
#include "analysis/base/median.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::uint32_t kNoPlace = kNone<std::uint32_t>;

// Kernels on each side that must bear a match out, and the share of them that must match too. A
// persistent kernel has one grid for every shape, so only its neighbours show another batch size.
constexpr std::size_t kWitnesses = 8;
constexpr double kLeastWitnessShare = 2.0 / 3;
// How near a kernel of another size may be.
constexpr std::size_t kNearestOtherSize = 4;
// Launches of the twin that may be passed over while keeping one's place in it.
constexpr std::size_t kLongestTwinSkip = 16;

// Clocks, caches and the gaps between launches change a kernel's time by less than this.
bool takeAboutAsLong(Nanos a, Nanos b) {
    return std::max(a, b) <= scaled(std::min(a, b), 1.5) + std::chrono::microseconds(3);
}

// Profilers spell template arguments differently, so this keeps only the element types.
std::string looseKernelName(const KernelName& name) {
    const std::string lower = toLower(name.full);
    const auto mention = [&](const char* type, std::initializer_list<std::string_view> words) {
        return containsAny(lower, words) ? type : "";
    };
    return name.shortName + mention(" bf16", {"bfloat16", "df16b"}) +
           mention(" fp16", {"half", "df16_"}) + mention(" fp8", {"float8", "fp8"}) +
           mention(" fp64", {"double"});
}

// Numbers the kernels of two runs, so that those which may be the same work get one symbol.
class KernelAlphabet {
public:
    struct Family {  // of one name
        bool isInTwin = false;
        bool hasSizes = true;      // on all its events, in both runs
        bool followsData = false;  // its time or grid can change while its shapes do not
        bool isAutotuned = false;  // so its grid can change from one compilation to the next
    };

    KernelAlphabet(std::span<const RanEvent> events, std::span<const TwinEvent> twin,
                   const StringPool& strings, const Rules& rules)
        : m_familyOfName(strings.size(), kNone<StringId>) {
        Table<StringId, bool> isOurs(strings.size()), isTheirs(strings.size());
        bool weHaveTokens = false, theyHaveTokens = false;
        for (const RanEvent& ran : events) {
            isOurs[ran.name] = true;
            weHaveTokens |= ran.tokens != kNoNumber;
        }
        for (const TwinEvent& event : twin) {
            isTheirs[event.ran.name] = true;
            theyHaveTokens |= event.ran.tokens != kNoNumber;
        }
        m_hasTokens = weHaveTokens && theyHaveTokens;
        const auto note = [&](const RanEvent& ran) -> Family& {
            if (m_familyOfName[ran.name] == kNone<StringId>)
                addName(ran, strings[ran.name], isOurs[ran.name] && isTheirs[ran.name], rules);
            Family& family = m_families[m_familyOfName[ran.name]];
            family.hasSizes &= ran.size != 0;
            return family;
        };
        for (const RanEvent& ran : events) note(ran);
        for (const TwinEvent& event : twin) note(event.ran).isInTwin = true;
    }

    const Family& familyOf(const RanEvent& ran) const {
        return m_families[m_familyOfName[ran.name]];
    }
    bool knowsSizeOf(const RanEvent& ran) const {
        return familyOf(ran).hasSizes || (m_hasTokens && ran.tokens != kNoNumber);
    }

    // ROCm records no grids in a replay. The step's tokens then stand for the size.
    std::uint32_t symbolOf(const RanEvent& ran) {
        const std::int64_t size = familyOf(ran).hasSizes ? ran.size : m_hasTokens ? ran.tokens : 0;
        return m_symbols.get([&] { return m_symbolCount++; }, m_familyOfName[ran.name], size);
    }
    std::size_t symbolCount() const { return m_symbolCount; }

private:
    void addName(const RanEvent& ran, std::string_view text, bool isInBoth, const Rules& rules) {
        const KernelName name = decodeKernelName(text);
        // A graph's copies and fills do not say what kind of memory they touch.
        const std::string key = ran.kind != GpuEventKind::Kernel ? std::to_string(indexOf(ran.kind))
                                : isInBoth                       ? "=" + name.full
                                                                 : "~" + looseKernelName(name);
        const StringId id = m_familyOfName[ran.name] = m_keys.intern(key);
        m_families.resize(m_keys.size());
        const Placement placement = rules.place({.kernel = &name, .kind = ran.kind});
        m_families[id].followsData = !isCompute(placement.kind) ||
                                     placement.category == Category::Sdpa ||
                                     placement.category == Category::Moe;
        m_families[id].isAutotuned = !name.inductorKind.empty();
    }

    StringPool m_keys;
    Table<StringId, Family> m_families;  // by key
    Table<StringId, StringId> m_familyOfName;
    bool m_hasTokens = false;
    Memo<2, std::uint32_t> m_symbols;
    std::uint32_t m_symbolCount = 0;
};

class TwinAligner {
public:
    TwinAligner(std::span<const RanEvent> events, std::span<const TwinEvent> twin,
                KernelAlphabet alphabet)
        : m_events(events),
          m_twin(twin),
          m_alphabet(std::move(alphabet)),
          m_states(events.size()) {}

    // Leaves out of each sequence what the other lacks, which is most of what they differ in.
    void findCommonKernels() {
        std::vector<std::uint32_t> ours, theirs;
        for (const RanEvent& ran : m_events) ours.push_back(m_alphabet.symbolOf(ran));
        const std::size_t ourSymbols = m_alphabet.symbolCount();
        for (const TwinEvent& event : m_twin) theirs.push_back(m_alphabet.symbolOf(event.ran));

        std::vector<bool> isInTwin(m_alphabet.symbolCount()), isLent(isInTwin);
        for (std::uint32_t row = 0; row < m_twin.size(); ++row) {
            isInTwin[theirs[row]] = true;
            const std::optional<CapturedLaunch>& launch = m_twin[row].launch;
            if (!launch || theirs[row] >= ourSymbols) continue;
            isLent[theirs[row]] = true;
            m_known.push_back({theirs[row], static_cast<std::uint32_t>(launch->work),
                               static_cast<std::uint32_t>(launch->context.stack)});
            m_twinRows.push_back(row);
        }
        for (std::uint32_t row = 0; row < m_events.size(); ++row) {
            const KernelAlphabet::Family& family = m_alphabet.familyOf(m_events[row]);
            EventState& state = m_states[row];
            state.isFamiliar = isInTwin[ours[row]];
            state.isResized = family.isInTwin && !state.isFamiliar;
            state.warnsOthers = state.isResized && !family.isAutotuned && !family.followsData;
            if (!isLent[ours[row]]) continue;
            m_symbols.push_back(ours[row]);
            m_eventRows.push_back(row);
        }
    }

    void place() {
        const auto before = matchContexts(m_known, m_symbols, ContextSide::Before);
        const auto after = matchContexts(m_known, m_symbols, ContextSide::After);
        std::size_t next = m_known.size();
        for (std::size_t at = 0; at < m_symbols.size(); ++at) {
            const ContextMatch* match = decidingMatch(before[at], after[at]);
            if (!match) continue;
            const std::uint32_t place = placeFrom(next, *match);
            m_states[m_eventRows[at]].place = place;
            // A kernel that only the trace has here may look like one of the next layer's.
            if (std::max(before[at].length, after[at].length) > 2 || place == next)
                next = place + 1;
        }
    }

    void compareTimes() {
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<std::vector<Nanos>, 2>> times;
        const auto keyOf = [&](std::size_t place) {
            return std::pair(m_known[place].symbol, m_known[place].label);
        };
        for (std::size_t row = 0; row < m_events.size(); ++row) {
            if (m_states[row].place != kNoPlace && !m_alphabet.familyOf(m_events[row]).followsData)
                times[keyOf(m_states[row].place)][0].push_back(m_events[row].time);
        }
        for (std::size_t place = 0; place < m_known.size(); ++place) {
            if (const auto entry = times.find(keyOf(place)); entry != times.end())
                entry->second[1].push_back(m_twin[m_twinRows[place]].ran.time);
        }
        std::erase_if(times, [](const auto& entry) {
            return takeAboutAsLong(medianOf(entry.second[0]), medianOf(entry.second[1]));
        });
        for (std::size_t row = 0; row < m_events.size(); ++row) {
            EventState& state = m_states[row];
            if (state.place == kNoPlace || !times.contains(keyOf(state.place))) continue;
            state = {.isResized = true, .warnsOthers = !m_alphabet.knowsSizeOf(m_events[row])};
        }
    }

    std::vector<TwinMatch> matches() const {
        std::vector<TwinMatch> found(m_events.size());
        for (std::size_t row = 0; row < found.size(); ++row) {
            found[row].fit = fitOf(row);
            if (found[row].fit >= TwinFit::Unchecked)
                found[row].launch = &*m_twin[m_twinRows[m_states[row].place]].launch;
        }
        keepWholeRuns(found);
        return found;
    }

private:
    struct EventState {
        std::uint32_t place = kNoPlace;  // in m_known
        bool isFamiliar = false;         // the twin has this kernel at this size
        bool isResized = false;          // only at others
        bool warnsOthers = false;        // and nothing but other shapes explains that
    };

    // The side that says which op this is. If they disagree, one must be far the better evidence.
    const ContextMatch* decidingMatch(const ContextMatch& before, const ContextMatch& after) const {
        constexpr std::uint32_t kFarLonger = 4;
        const ContextMatch* longer = before.length >= after.length ? &before : &after;
        const ContextMatch* shorter = longer == &before ? &after : &before;
        if (longer->length < 2 && m_known.size() > 1) return nullptr;
        if (!longer->fixesLabel) return shorter->fixesLabel ? shorter : nullptr;
        const bool disagree = shorter->fixesLabel &&
                              m_known[shorter->position].label != m_known[longer->position].label;
        return disagree && longer->length < kFarLonger * shorter->length ? nullptr : longer;
    }

    // Like layers have like contexts. Going on from the last place keeps each with its own stack.
    std::uint32_t placeFrom(std::size_t next, const ContextMatch& match) const {
        const LabelledSymbol& wanted = m_known[match.position];
        for (std::size_t at = next; at < std::min(next + kLongestTwinSkip, m_known.size()); ++at) {
            const LabelledSymbol& here = m_known[at];
            if (here.symbol == wanted.symbol && here.label == wanted.label &&
                (!match.fixesDetail || here.detail == wanted.detail))
                return static_cast<std::uint32_t>(at);
        }
        return match.position;
    }

    TwinFit fitOf(std::size_t row) const {
        if (m_states[row].isResized) return TwinFit::OtherSize;
        double witnesses = 0, familiar = 0, resized = 0;
        const std::size_t end = std::min(row + kWitnesses + 1, m_states.size());
        for (std::size_t at = row - std::min(row, kWitnesses); at < end; ++at) {
            const EventState& state = m_states[at];
            if (state.warnsOthers && std::max(at, row) - std::min(at, row) <= kNearestOtherSize)
                return TwinFit::OtherSize;
            // Graphs bring copies of their own.
            if (m_events[at].kind != GpuEventKind::Kernel) continue;
            // A kernel that the twin lacks says less of its neighbours' sizes than a resized one.
            witnesses += state.isFamiliar || state.isResized ? 1 : 0.5;
            familiar += state.isFamiliar;
            resized += state.isResized;
        }
        if (familiar < kLeastWitnessShare * witnesses)
            return 2 * resized >= witnesses - familiar ? TwinFit::OtherSize : TwinFit::Unknown;
        if (m_states[row].place == kNoPlace) return TwinFit::Unknown;
        return m_alphabet.knowsSizeOf(m_events[row]) ? TwinFit::Same : TwinFit::Unchecked;
    }

    // An op's cost is that of all its kernels: some of them alone would seem impossibly fast.
    void keepWholeRuns(std::vector<TwinMatch>& found) const {
        struct Run {
            std::uint32_t id = 0;  // of its latest copy among `found`
            std::uint32_t lastPlace = kNoPlace;
            std::int64_t kernels = 0;
        };
        std::unordered_map<std::uint32_t, Run> twinRuns;
        for (const TwinEvent& event : m_twin) {
            if (event.launch)
                twinRuns[event.launch->run].kernels += event.ran.kind == GpuEventKind::Kernel;
        }
        std::vector<std::int64_t> missing;
        std::vector<std::uint32_t> lengths;
        for (std::size_t row = 0; row < found.size(); ++row) {
            if (!found[row].launch || found[row].launch->run == kNoPlace) continue;
            Run& run = twinRuns[found[row].launch->run];
            if (std::exchange(run.lastPlace, m_states[row].place) >= m_states[row].place) {
                run.id = static_cast<std::uint32_t>(missing.size());
                missing.push_back(run.kernels);
                lengths.push_back(0);
            }
            found[row].run = run.id;
            missing[run.id] -= m_events[row].kind == GpuEventKind::Kernel;
            ++lengths[run.id];
        }
        for (TwinMatch& match : found) {
            if (match.run == kNoPlace) continue;
            match.runLength = lengths[match.run];
            if (missing[match.run] != 0) match = {};
        }
    }

    std::span<const RanEvent> m_events;
    std::span<const TwinEvent> m_twin;
    KernelAlphabet m_alphabet;
    std::vector<EventState> m_states;  // of m_events
    // The two sequences that are matched, each with the rows that it was taken from.
    std::vector<std::uint32_t> m_symbols;
    std::vector<std::uint32_t> m_eventRows;
    std::vector<LabelledSymbol> m_known;
    std::vector<std::uint32_t> m_twinRows;
};

}  // namespace

std::vector<TwinMatch> alignWithTwin(std::span<const RanEvent> events,
                                     std::span<const TwinEvent> twin, const StringPool& strings,
                                     const Rules& rules, const Job& job) {
    TwinAligner aligner(events, twin, KernelAlphabet(events, twin, strings, rules));
    aligner.findCommonKernels();
    job.checkStop();
    aligner.place();
    job.checkStop();
    aligner.compareTimes();
    return aligner.matches();
}

}  // namespace roofwalk
