#include "report/web/site.hpp"

#include "hardware/catalogue.hpp"
#include "report/text/descriptions.hpp"
#include "report/text/results_csv.hpp"
#include "report/text/score_tables.hpp"
#include "report/text/trace_text.hpp"
#include "report/web/calculator_page.hpp"
#include "report/web/result_report.hpp"
#include "report/web/score_sections.hpp"
#include "report/web/site_record.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

#include <set>
#include <utility>

namespace residency::report {
namespace {

using analysis::DeviceResults;
using Files = std::map<std::string, std::string>;

/// `stem`, or that with a number if a file has it already.
std::string free_stem(const Files &files, const std::string &stem, std::string_view extension) {
  std::string free = stem;
  for (int number = 2; files.contains(text("{}{}", free, extension)); ++number) {
    free = text("{}-{}", stem, number);
  }
  return free;
}

std::string stem_of(const DeviceResults &results) {
  const DeviceIdentity &device = results.device();
  return text("{}-{}-{}{}", file_name_part(device.target), file_name_part(device.name), device.cus,
              results.is_simulated() ? "-simulated" : "");
}

std::vector<Link> add_data(Files &files, const std::string &page_stem, const Result &result,
                           const std::optional<Chip> &constants) {
  const TracePeak *trace = result.points.empty() ? nullptr : result.points.front().trace();
  const std::string what = trace != nullptr ? short_name_of(*trace) : result.suite;
  const std::string stem = free_stem(
      files, text("data/{}{}", page_stem, what.empty() ? "" : "-" + file_name_part(what)), ".json");
  Result copy = result;
  copy.device.id.clear(); // Which slot the card was in.
  files[stem + ".json"] = result_text(copy);
  files[stem + ".csv"] = results_csv({&result}, constants);
  return {{"JSON", stem + ".json"}, {"CSV", stem + ".csv"}};
}

/// The calculator, opened at this device or its target if it knows either.
Link calculator_for(const DeviceIdentity &device) {
  const std::optional<Chip> known = find_device(device.name);
  const std::optional<Architecture> record = find_target(device.target);
  const bool is_that_device =
      known && record && known->architecture.target == record->target && known->cus == device.cus;
  if (!record) {
    return {"Calculator", "calculator.html"};
  }
  return {"Calculator", text("calculator.html#target={}&block=256",
                             link_target(is_that_device ? known->name : record->target))};
}

std::string evidence_text(const DeviceResults &device) {
  std::vector<std::string> parts;
  for (const auto &[probe, noun] : {std::pair{Probe::census, "census point"},
                                    {Probe::counter, "counter point"},
                                    {Probe::trace, "trace"}}) {
    if (const long long points = device.points_by(probe); points > 0) {
      parts.push_back(counted(points, noun));
    }
  }
  return joined(parts) + (device.pending_points() > 0 ? " (unfinished)" : "");
}

std::vector<std::string> row_of(const DeviceResults &results) {
  const DeviceIdentity &device = results.device();
  const analysis::Judge &judge = results.runs.front().judge;
  const Architecture &record = judge.chip().architecture;
  const auto if_known = [&](int value) {
    return judge.has_record() && value != 0 ? std::to_string(value) : "-";
  };
  std::vector<std::string> wrong;
  for (const analysis::Score &score : results.totals) {
    if (const int points = score.count(analysis::Verdict::wrong); points > 0) {
      wrong.push_back(text("{} ({})", score.name, points));
    }
  }
  const int lds_kib = record.lds_per_cu.value_or(0) / 1024;
  return {device.name == device.target ? text("{} (unnamed)", device.target) : device.name,
          wrong.empty() ? "none" : joined(wrong),
          device.target,
          device.cus == 0 ? text("{}s", name_of(device.unit)) : units_text(device),
          std::to_string(device.wave_size),
          if_known(record.simds_per_cu * record.waves_per_simd),
          if_known(record.vgprs_per_simd.value_or(0)),
          if_known(lds_kib),
          evidence_text(results)};
}

using Pages = std::vector<std::pair<const DeviceResults *, std::string>>;

/// Returns whether there are any.
bool add_devices(Document &index, const Pages &pages, bool simulated) {
  Table table{{"<device", "<wrong (points)", "target", "units", "wave size", "wave slots", "VGPRs",
               "LDS, KiB", "<evidence"}};
  for (const auto &[device, file_name] : pages) {
    if (device->is_simulated() == simulated) {
      table.add_linked(row_of(*device), file_name);
    }
  }
  if (table.empty()) {
    return false;
  }
  const std::string_view heading = simulated ? "Simulated devices" : "Devices";
  index.heading(heading, 2, heading);
  if (simulated) {
    index.warning(no_evidence);
  }
  index.table(table);
  return true;
}

void add_device_terms(Document &index) {
  index.definitions({
      {"wrong", "The calculators that this device refutes, and on how many points."},
      {"units", "What a block must fit in: a compute unit (CU), a pair of them (WGP), or NVIDIA's "
                "multiprocessor (SM)."},
      {"wave size, wave slots",
       "The threads in a wave (NVIDIA's warp), and the waves that one unit can hold."},
      {"VGPRs, LDS", "The vector registers in each lane of a SIMD, and the shared memory of one "
                     "unit, as the model has them."},
      {"evidence", "A census counts the waves on every unit, a counter only their total, and a "
                   "trace is the hardware's own record of "
                   "a real kernel. A trace that names no device is listed under its target."},
  });
}

Document index_of(std::span<const DeviceResults> devices, const Pages &pages) {
  Document index{"GPU residency", {{"Calculator", "calculator.html"}}};
  index.paragraph("How many waves and blocks each GPU really holds at once, beside what occupancy "
                  "calculators say.");
  bool has_terms = false;
  for (const bool simulated : {false, true}) {
    if (!add_devices(index, pages, simulated)) {
      continue;
    }
    if (!has_terms) {
      add_device_terms(index);
    }
    index.heading(simulated ? "Scoreboard of the simulated devices" : "Scoreboard", 2,
                  simulated ? "" : "Scoreboard");
    add_scoreboard(index, totals_of(devices, simulated));
    if (!std::exchange(has_terms, true)) {
      add_verdict_terms(index);
    }
  }
  std::set<std::string> about_constants;
  for (const DeviceResults &device : devices) {
    for (const analysis::JudgedResult &run : device.runs) {
      if (const std::string sentence = constants_sentence(*run.result, run.judge);
          run.judge.uses_given_constants() && about_constants.insert(sentence).second) {
        index.paragraph(trimmed(sentence));
      }
    }
  }
  return index;
}

auto rank_of(const DeviceResults &results) {
  const DeviceIdentity &device = results.device();
  const Isa isa = Isa::parse(device.target.c_str());
  return std::tuple{device.cus == 0,          device.vendor, isa.major, isa.minor, isa.stepping,
                    sm_number(device.target), device.name};
}

} // namespace

std::map<std::string, std::string> site_files(std::span<const DeviceResults> devices,
                                              const std::optional<Chip> &constants) {
  const Link all_devices{"All devices", "index.html"};
  Files files{{"calculator.html", calculator_page(PageWriter::report, {}, {all_devices})}};
  Pages pages;
  for (const DeviceResults &device : devices) {
    const std::string stem = free_stem(files, stem_of(device), ".html");
    SitePlace place{{all_devices, calculator_for(device.device())}};
    for (const analysis::JudgedResult &run : device.runs) {
      place.data_files[run.result] = add_data(files, stem, *run.result, constants);
    }
    files[stem + ".html"] = result_report({&device, 1}, place).html();
    pages.emplace_back(&device, stem + ".html");
  }
  std::ranges::stable_sort(pages, {}, [](const auto &page) { return rank_of(*page.first); });
  Document index = index_of(devices, pages);
  index.markup(record_of(files));
  files["index.html"] = index.html();
  return files;
}

} // namespace residency::report
