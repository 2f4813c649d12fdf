#pragma once

// oneTBB, in a module of its own. Linked into the executable, it would have to be installed
// wherever that is copied, and would load a libstdc++ that can be too old for the HIP runtime.

extern "C" {

using ResidencyTask = void(void *context, long task, int worker);

int residency_worker_count();
const char *residency_worker_library();

/// Runs each task to its end on one worker.
void residency_run_tasks(long tasks, ResidencyTask *run, void *context);
}
