#pragma once

#include "cli/command.hpp"

// Each declares its options, parses them and runs.

namespace residency::cli {

Exit run_devices(Command &command);
Exit run_measure(Command &command);
Exit run_predict(Command &command);
Exit run_inspect(Command &command);
Exit run_profile(Command &command);
Exit run_import(Command &command);
Exit run_validate(Command &command);
Exit run_characterise(Command &command);
Exit run_compare(Command &command);
Exit run_report(Command &command);
Exit run_publish(Command &command);
Exit run_selftest(Command &command);

} // namespace residency::cli
