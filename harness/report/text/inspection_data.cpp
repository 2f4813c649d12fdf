#include "report/text/inspection_data.hpp"

#include "report/text/prediction_output.hpp"
#include "util/escape.hpp"
#include "util/files.hpp"
#include "util/json_writer.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

using Entry = analysis::Inspection::Entry;

/// A row comes in three parts, each of which many rows share, and so is rendered once.
template <class OfName, class OfObject, class OfFinding, class AddRow>
void for_each_row(const analysis::Inspection &inspection, OfName of_name, OfObject of_object,
                  OfFinding of_finding, AddRow add_row) {
  const auto all_of = [](const auto &items, auto describe) {
    std::vector<decltype(describe(items.front()))> parts(items.size());
    for_each_index(items.size(), [&](std::size_t index) { parts[index] = describe(items[index]); });
    return parts;
  };
  const std::vector<binary::ScannedObject> &scanned = inspection.scan.objects;
  const auto names = all_of(inspection.names, of_name);
  const auto objects = all_of(scanned, of_object);
  const auto findings = all_of(inspection.findings, of_finding);
  for (const Entry &entry : inspection.entries) {
    add_row(names[entry.name], objects[entry.object - scanned.data()], findings[entry.finding]);
  }
}

JsonMembers name_members(const analysis::Inspection::Name &name) {
  return JsonWriter::members_of([&](JsonWriter &json) {
    json.member("name", name.demangled);
    json.member("symbol", name.symbol);
  });
}

JsonMembers object_members(const binary::ScannedObject &object) {
  return JsonWriter::members_of([&](JsonWriter &json) {
    json.member("file", object.file);
    json.member("target", object.target);
    json.member("features", object.features);
    json.member("settings", object.settings);
  });
}

Json finding_json(const analysis::KernelFinding &finding) {
  const binary::Footprint &footprint = finding.footprint;
  Json tree = prediction_json(finding.prediction);
  tree["scratch"] = footprint.scratch_bytes;
  tree["spills"] = or_null(footprint.spills);
  tree["barriers"] = footprint.allocated.barriers;
  tree["max_block"] = footprint.max_block;
  tree["dynamic_lds"] = or_null(finding.dynamic_lds_bytes);
  tree["assumed"] = finding.assumed();
  tree["metadata"] = pressure_json(footprint.stated);
  tree["notes"] = finding.notes;
  return tree;
}

JsonMembers finding_members(const analysis::KernelFinding &finding) {
  Json tree = finding_json(finding);
  tree.erase("target");
  return JsonWriter::members_of([&](JsonWriter &json) { json.members(tree); });
}

Json changes_json(const analysis::Inspection &inspection, const SinceBaseline &since) {
  Json changes = Json::array();
  for (const analysis::StepChange &change : since.changes.changes) {
    const binary::ScannedObject &object = *change.after->object;
    changes.push_back({{"name", inspection.names[change.after->name].demangled},
                       {"target", object.target},
                       {"file", object.file},
                       {"settings", object.settings},
                       {"change", name_of(change.kind)},
                       {"spills_more", change.spills_more},
                       {"before", finding_json(since.before->finding_of(*change.before))},
                       {"after", finding_json(inspection.finding_of(*change.after))}});
  }
  return {{"changes", changes}, {"added", since.changes.added}, {"removed", since.changes.removed}};
}

} // namespace

void write_inspection_json(const analysis::Inspection &inspection, const SinceBaseline *since,
                           const Sink &sink) {
  constexpr auto lines = JsonWriter::Layout::item_per_line;
  JsonWriter json{sink};
  const auto write_kernel = [&](const auto &...parts) {
    json.object([&] { (json.members(parts), ...); });
  };
  const auto write_kernels = [&] {
    for_each_row(inspection, name_members, object_members, finding_members, write_kernel);
  };
  const auto write_members = [&] {
    json.member("problems", inspection.scan.problems);
    if (since != nullptr) {
      json.members(changes_json(inspection, *since));
    }
    json.key("kernels").list(write_kernels, lines);
  };
  json.object(write_members, lines);
}

void print_inspection_csv(const analysis::Inspection &inspection) {
  print("name,symbol,file,target,features,unit,block,vgprs,agprs,sgprs,lds,scratch,wave_size,"
        "launchable,"
        "blocks_per_cu,blocks_per_cu_min,waves_per_cu,waves_per_simd,limiters,next_step,notes,"
        "spills,assumed,settings\n");
  std::string piece;
  struct ObjectCells {
    std::string leading;
    std::string last;
  };
  const auto add_row = [&](const std::string &name, const ObjectCells &object,
                           const std::string &finding) {
    piece.append(name).append(object.leading).append(finding).append(object.last);
    if (piece.size() > mebibyte / 4) {
      print(piece);
      piece.clear();
    }
  };
  for_each_row(
      inspection,
      [](const analysis::Inspection::Name &name) {
        return text("{},{},", csv_cell(name.demangled), csv_cell(name.symbol));
      },
      [](const binary::ScannedObject &object) {
        return ObjectCells{text("{},{},{},", csv_cell(object.file), csv_cell(object.target),
                                csv_cell(object.features)),
                           csv_cell(object.settings) + '\n'};
      },
      [](const analysis::KernelFinding &finding) {
        const analysis::Prediction &prediction = finding.prediction;
        const Kernel &kernel = prediction.kernel;
        const Occupancy &occupancy = prediction.occupancy;
        const std::optional<int> spills = finding.footprint.spills;
        return text("{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},",
                    name_of(prediction.unit), kernel.block, kernel.vgprs, kernel.agprs,
                    kernel.sgprs, kernel.lds_bytes, finding.footprint.scratch_bytes,
                    kernel.mode.wave_size, occupancy.launchable(), occupancy.blocks_per_cu,
                    occupancy.blocks_per_cu_min, occupancy.waves_per_cu(),
                    occupancy.waves_per_simd(), joined(limiter_names(occupancy), "+"),
                    next_step_text(prediction), csv_cell(joined(finding.all_notes(), "; ")),
                    spills ? std::to_string(*spills) : "", joined(finding.assumed(), "+"));
      },
      add_row);
  print(piece);
}

} // namespace residency::report
