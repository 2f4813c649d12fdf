#include "report/web/result_report.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/order_output.hpp"
#include "report/text/score_tables.hpp"

#include "report/text/trace_text.hpp"
#include "report/web/constants_table.hpp"
#include "report/web/plots.hpp"
#include "report/web/point_lookup.hpp"
#include "report/web/score_sections.hpp"
#include "util/text.hpp"

#include <set>

namespace residency::report {
namespace {

using analysis::DeviceResults;
using analysis::JudgedResult;
using Devices = std::span<const DeviceResults>;

std::string title_of(Devices devices) {
  constexpr std::size_t most_named = 3;
  std::set<std::string> names;
  for (const DeviceResults &device : devices) {
    names.insert(device.device().name);
  }
  return names.size() > most_named ? text("Residency on {} devices", names.size())
                                   : "Residency on " + joined(names);
}

std::string unit_sentence(const DeviceIdentity &device) {
  const Vocabulary words = vocabulary_of(device.vendor);
  constexpr auto units = std::to_array<std::string_view>(
      {"compute unit (CU)", "workgroup processor (WGP), which is two compute units",
       "streaming multiprocessor (SM)"});
  return text("A block of threads must fit in one {}. Its threads run as {}s of {}, each in a slot "
              "of a {}, which also holds its registers.",
              units.at(static_cast<std::size_t>(device.unit)), words.wave, device.wave_size,
              words.simd);
}

void add_opening(Document &document, Devices devices) {
  if (std::ranges::any_of(devices, &DeviceResults::is_simulated)) {
    document.warning(no_evidence);
  }
  std::set<std::string> headlines;
  for (const DeviceResults &device : devices) {
    if (const long long pending = device.pending_points(); pending > 0) {
      document.warning(text("The run on {} is unfinished: {} not measured.", device.device().name,
                            pending == 1 ? "1 point was" : text("{} points were", pending)));
    }
    for (const JudgedResult &run : device.runs) {
      // The credits of many traces differ only in their ends, and are all given below.
      const bool is_one_of_many = run.result->origin == Origin::imported && device.runs.size() > 1;
      const std::string line =
          is_one_of_many ? device_text(device.device()) + ", imported from the sources below"
                         : headline(*run.result);
      if (headlines.insert(line).second) {
        document.paragraph(with_links(line));
      }
    }
  }
}

/// The sections of one device, at a level that depends on whether it has the page to itself.
class DeviceSections {
public:
  DeviceSections(Document &document, const DeviceResults &device, bool is_alone)
      : m_document(&document), m_device(&device), m_is_alone(is_alone) {}

  void add_sheet() {
    const DeviceIdentity &identity = m_device->device();
    const analysis::DataSheet sheet = data_sheet_of(*m_device);
    if (!sheet.constants.empty()) {
      heading("Constants", "Constants");
      m_document->paragraph(unit_sentence(identity) +
                            " A value that was not tested here is the model's, from the vendor's "
                            "compiler and drivers.");
      m_document->table(constants_table(sheet, identity, m_device->is_simulated()));
    }
    heading("Disagreements: where calculators are wrong", "Disagreements");
    if (!sheet.runtime_contradictions.empty()) {
      m_document->list(sheet.runtime_contradictions);
    }
    add_disagreements(*m_document, *m_device);
  }

  void add_lookup() {
    m_document->page_heading("Look up a point", "Look up");
    const std::string form = point_lookup_html(*m_device);
    const DeviceIdentity &identity = m_device->device();
    m_document->markup(
        form.empty() ? "<p>There are too many points to list here. The CSV has them all.</p>\n"
                     : text("<p>Blocks and {}s are those that one {} held at once, and the model "
                            "and the runtime predict its blocks. "
                            "A census counts every unit, a counter gives a mean, and a trace the "
                            "fullest unit.</p>\n{}",
                            vocabulary_of(identity.vendor).wave, name_of(identity.unit), form));
  }

  void add_scores() {
    heading("Scoreboard", "Scoreboard");
    add_scoreboard(*m_document, m_device->totals);
    std::set<std::string> notes;
    long long refused = 0;
    for (const JudgedResult &run : m_device->runs) {
      refused += refused_by_runtime(*run.result);
      notes.insert(constants_sentence(*run.result, run.judge));
    }
    notes.insert(refusals_sentence(refused, m_device->points()));
    notes.erase("");
    for (const std::string &note : notes) {
      m_document->paragraph(trimmed(note));
    }
  }

  void add_dispatch() {
    for (const JudgedResult &run : m_device->runs) {
      if (const auto order = analysis::dispatch_order_of(*run.result)) {
        heading("Dispatch");
        m_document->paragraph("Whether blocks reached the engines and units in the order that "
                              "traces of other GPUs show.");
        m_document->table(order_table(*order, run.result->device.unit));
        return;
      }
    }
  }

  void add_provenance(const SitePlace &place) {
    heading("Data and provenance", "Data");
    for (const JudgedResult &run : m_device->runs) {
      const Result &result = *run.result;
      const TracePeak *trace = result.points.empty() ? nullptr : result.points.front().trace();
      const std::string what = trace != nullptr ? "A trace of " + short_name_of(*trace)
                                                : counted(std::ssize(result.points), "point");
      std::vector<Link> parts = with_links(
          text("{}{}, from {}.", what, result.suite.empty() ? "" : text(" of {}", result.suite),
               result.credit.empty() ? result.software.runtime : result.credit));
      if (const auto files = place.data_files.find(&result); files != place.data_files.end()) {
        for (const Link &file : files->second) {
          parts.insert(parts.end(), {{" "}, file});
        }
      }
      m_document->paragraph(parts);
      Table provenance{{"<part", "<value"}};
      for (const auto &[name, value] : provenance_of(result)) {
        provenance.add({name, value});
      }
      m_document->folded_table("Details", provenance);
    }
  }

private:
  void heading(std::string_view words, std::string_view anchor = "") {
    m_document->heading(words, m_is_alone ? 2 : 3, m_is_alone ? anchor : "");
  }

  Document *m_document;
  const DeviceResults *m_device;
  bool m_is_alone;
};

void add_residency(Document &document, Devices devices) {
  const std::vector<Figure> plots = residency_plots(devices);
  if (plots.empty()) {
    return;
  }
  document.heading("Residency", 2, "Plots");
  document.paragraph(
      devices.size() == 1
          ? "Dots are means over the whole device, and the solid line is the model, under the grid "
            "and any limit on a queue. Another calculator's own answer is dashed where it differs "
            "from the model's, and runs along the top where it is off the scale. Crosses are wrong "
            "answers of the runtime. The placement floor is the least that blocks which load the "
            "SIMDs unevenly can leave."
          : "Waves and compute units differ in size between devices, so these show "
            "the share of a device's wave slots "
            "that was in use. Dots are what was held, and lines are the model.");
  document.figures(plots);
}

/// A section of figures, which is left out if there are none.
class Gallery {
public:
  explicit Gallery(std::string name) : m_name(std::move(name)) {}

  [[nodiscard]] std::string next_name() const {
    return m_figures.empty() ? m_name : text("{}-{}", m_name, m_figures.size() + 1);
  }

  /// Returns whether there was one to add.
  bool add(std::optional<Figure> figure) {
    if (!figure) {
      return false;
    }
    m_figures.push_back(*std::move(figure));
    return true;
  }

  void show(Document &document, std::string_view heading, std::string_view introduction) const {
    if (!m_figures.empty()) {
      document.heading(heading, 2, heading);
      document.paragraph(introduction);
      document.figures(m_figures);
    }
  }

private:
  std::string m_name;
  std::vector<Figure> m_figures;
};

void add_galleries(Document &document, Devices devices) {
  Gallery sharing{"beside"};
  Gallery timelines{"timeline"};
  Gallery chips{"chip"};
  for (const DeviceResults &device : devices) {
    bool has_map = false;
    for (const JudgedResult &run : device.runs) {
      for (Figure &figure : sharing_plots(run, sharing.next_name())) {
        sharing.add(std::move(figure));
      }
      for (const Point &point : run.result->points) {
        timelines.add(point.trace() != nullptr ? timeline(run, point, timelines.next_name())
                                               : std::nullopt);
      }
      has_map = has_map || chips.add(chip_map(run, chips.next_name()));
    }
  }
  sharing.show(document, "Two kernels",
               "The first kernel holds its place, and the second fills what is left.");
  timelines.show(
      document, "Timelines",
      "A trace is the hardware's record of when each wave started and ended. Time is cut into "
      "intervals, and each shows the most waves that were resident in it.");
  chips.show(document, "The chip",
             "Each square is one unit, with the blocks that it held. On AMD GPUs, a row is a "
             "shader engine (SE).");
}

} // namespace

Document result_report(Devices devices, const SitePlace &place) {
  Document document{title_of(devices), place.navigation};
  add_opening(document, devices);
  const bool is_alone = devices.size() == 1;
  if (is_alone) {
    DeviceSections sections{document, devices.front(), is_alone};
    sections.add_sheet();
    sections.add_lookup();
  }
  add_residency(document, devices);
  add_galleries(document, devices);
  for (const DeviceResults &device : devices) {
    DeviceSections sections{document, device, is_alone};
    if (!is_alone) {
      document.heading(label_of(*device.runs.front().result));
      sections.add_sheet();
    }
    sections.add_dispatch();
    sections.add_scores();
    if (&device == &devices.front()) {
      add_verdict_terms(document);
    }
    sections.add_provenance(place);
  }
  return document;
}

} // namespace residency::report
