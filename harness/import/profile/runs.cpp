#include "import/profile/runs.hpp"

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace residency::imports {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view agent_table = "agent_info.csv";
constexpr std::string_view system_table = "sysinfo.csv";

std::string plain_name_of(const fs::path &path) {
  std::string name = lower_case(path.filename().string());
  return name.ends_with(".gz") ? name.substr(0, name.size() - 3) : name;
}

std::optional<std::string> before_ending(const std::string &name,
                                         std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    if (name.ends_with(ending)) {
      return name.substr(0, name.size() - ending.size());
    }
  }
  return std::nullopt;
}

/// What the files that go with a machine table start with. Nothing for any other file.
std::optional<std::string> machine_prefix_of(const fs::path &path) {
  return before_ending(plain_name_of(path), {agent_table, system_table});
}

class Folder {
public:
  explicit Folder(const fs::path &folder) {
    std::error_code unreadable;
    for (const fs::directory_entry &entry : fs::directory_iterator{folder, unreadable}) {
      if (const std::optional<std::string> prefix = machine_prefix_of(entry.path())) {
        m_machine_tables[*prefix] = entry.path();
      } else {
        m_other_names.insert(plain_name_of(entry.path()));
      }
    }
  }

  [[nodiscard]] fs::path machine_table_for(const std::string &name) const {
    fs::path longest_match;
    for (const auto &[prefix, table] : m_machine_tables) {
      longest_match = name.starts_with(prefix) ? table : longest_match;
    }
    if (!longest_match.empty() || m_machine_tables.size() != 1) {
      return longest_match;
    }
    // A lone table that goes with no other file is for one that has been renamed.
    const auto &[prefix, table] = *m_machine_tables.begin();
    const auto next = m_other_names.lower_bound(prefix);
    return next != m_other_names.end() && next->starts_with(prefix) ? fs::path{} : table;
  }

private:
  std::map<std::string, fs::path> m_machine_tables;
  std::set<std::string> m_other_names;
};

/// rocprofiler-compute may leave its back end's own files below the tables that it made of them.
void drop_leftovers(std::vector<std::string> &files) {
  std::set<fs::path> workloads;
  for (const fs::path file : files) {
    if (plain_name_of(file) == system_table) {
      workloads.insert(file.parent_path());
    }
  }
  std::erase_if(files, [&](const std::string &file) {
    return std::ranges::any_of(workloads, [&](const fs::path &workload) {
      return file.starts_with((workload / "out" / "").string());
    });
  });
}

std::vector<ProfileFile> files_in(const std::vector<std::string> &paths) {
  std::vector<ProfileFile> files;
  for (const std::string &path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back({.path = path, .is_named = true});
      continue;
    }
    std::vector<std::string> problems;
    std::vector<std::string> found = files_under(path, problems);
    if (!problems.empty()) {
      throw InputError(problems.front());
    }
    drop_leftovers(found);
    std::ranges::transform(found, std::back_inserter(files),
                           [](const std::string &file) { return ProfileFile{file}; });
  }
  return files;
}

/// What the names of a run's files have in common, within their folder.
std::string stem_of(const std::string &name, const fs::path &machine_table) {
  std::string table_name = plain_name_of(machine_table);
  if (table_name.ends_with(system_table)) {
    return table_name;
  }
  return before_ending(name,
                       {"kernel_trace.csv", "counter_collection.csv", "results.json", "results.db"})
      .value_or(name);
}

/// rocprof replays a program into pmc_1, pmc_2 and so on, under new process numbers each time.
/// Gives the folder of the pass, and the one that holds all the passes.
std::optional<std::pair<fs::path, fs::path>> pass_of(const fs::path &folder) {
  for (fs::path pass = folder; pass.has_relative_path(); pass = pass.parent_path()) {
    const std::string name = pass.filename().string();
    const bool is_numbered = whole_number(name.substr(name.find('_') + 1)).has_value();
    if (is_numbered && (name.starts_with("pmc_") || name.starts_with("pass_"))) {
      return std::pair{pass, pass.parent_path()};
    }
  }
  return std::nullopt;
}

class RunSorter {
public:
  void add(ProfileFile file) {
    std::error_code is_absent;
    const fs::path whole = fs::absolute(file.path).lexically_normal();
    const fs::path real = fs::canonical(whole, is_absent);
    const bool is_repeated = !m_seen.insert(is_absent ? whole : real).second;
    if (is_repeated || (machine_prefix_of(whole) && !is_absent)) {
      return;
    }
    const fs::path folder = whole.parent_path();
    const std::string name = plain_name_of(whole);
    file.machine_table =
        m_folders.try_emplace(folder, folder).first->second.machine_table_for(name);
    const std::string stem = stem_of(name, file.machine_table);

    Key key{folder, stem};
    if (const auto pass = pass_of(folder); pass && stem != name) {
      // The first process of one pass is the first of the next.
      std::map<Key, std::size_t> &places = m_places_in_pass[pass->first];
      key = {pass->second, std::to_string(places.try_emplace(key, places.size()).first->second)};
    }
    const std::size_t index = m_indices.try_emplace(key, m_runs.size()).first->second;
    m_runs.resize(std::max(m_runs.size(), index + 1));
    m_runs[index].push_back(std::move(file));
  }

  std::vector<Run> take_runs() { return std::move(m_runs); }

private:
  using Key = std::pair<fs::path, std::string>;

  std::set<fs::path> m_seen;
  std::map<fs::path, Folder> m_folders;
  std::map<fs::path, std::map<Key, std::size_t>> m_places_in_pass;
  std::map<Key, std::size_t> m_indices;
  std::vector<Run> m_runs;
};

} // namespace

std::vector<Run> runs_in(const std::vector<std::string> &paths) {
  RunSorter sorter;
  for (ProfileFile &file : files_in(paths)) {
    sorter.add(std::move(file));
  }
  return sorter.take_runs();
}

} // namespace residency::imports
